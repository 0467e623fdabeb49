' Explains and reconnects the formulas that call our functions.
' Excel 2016 and 2019 lack Formula2 and SpillParent, so those are reached through Object, or nothing here would compile.
Option Explicit
Option Private Module

Private Const LONGEST_LIST As Long = 700 ' a message box holds 1,024 characters
Private Const MOST_STEPS_BACK As Long = 20

Public Sub Explain(ByVal cell As Range, ByRef message As String)
    Dim origin As Range, source As Range, shown As Long, reply As Variant
    EndPause
    Set origin = OriginOfError(cell, MOST_STEPS_BACK)
    Set source = FormulaCells(origin)
    If CallsOurFunctions(source.Cells(1, 1)) Then FindReason source, message
    If message = "" Then
        If IsError(origin.Value2) Then shown = CLng(origin.Value2)
        AskPython "advice", Array(shown, CStr(source.Cells(1, 1).Formula)), reply, "buttons"
        message = reply
    End If
    If Not origin Is cell Then message = "The error comes from " & origin.Worksheet.Name & "!" & origin.Address(False, False) & ". " & message
End Sub

' The cell itself, or the one further back whose error its formula merely repeats.
Private Function OriginOfError(ByVal cell As Range, ByVal stepsLeft As Long) As Range
    Dim source As Range, references As Variant, earlier As Range, i As Long
    Set OriginOfError = cell
    Set source = FormulaCells(cell).Cells(1, 1)
    If stepsLeft = 0 Or Not IsError(cell.Value2) Or Not source.HasFormula Or CallsOurFunctions(source) Then Exit Function
    AskPython "references", Array(source.Formula), references, "buttons"
    For i = 0 To UBound(references)
        Set earlier = CellWithError(cell.Worksheet, references(i), CLng(cell.Value2))
        If Not earlier Is Nothing Then
            Set OriginOfError = OriginOfError(earlier, stepsLeft - 1)
            Exit Function
        End If
    Next i
End Function

Private Function CellWithError(ByVal home As Worksheet, ByVal reference As String, ByVal wanted As Long) As Range
    Dim block As Range, cell As Range
    On Error Resume Next ' a name need not stand for cells
    Set block = home.Evaluate(reference)
    Set block = Application.Intersect(block, block.Worksheet.UsedRange)
    On Error GoTo 0
    If block Is Nothing Then Exit Function
    For Each cell In block.Cells
        If IsError(cell.Value2) Then
            If CLng(cell.Value2) = wanted Then
                Set CellWithError = cell
                Exit Function
            End If
        End If
    Next cell
End Function

' Points links to another PC's copy of the add-in at this one, then enters each formula again so that Excel looks it up.
Public Sub Reconnect(ByVal book As Workbook, ByRef report As String)
    Dim target As Worksheet, skipped As String, relinked As Long, entered As Long
    EndPause
    Relink book, relinked, skipped
    For Each target In book.Worksheets
        Reenter target, entered, skipped
    Next target
    report = "Links pointed at this PC's add-in: " & relinked & vbLf & "Formulas entered again: " & entered
    If Len(skipped) > LONGEST_LIST Then skipped = Left$(skipped, LONGEST_LIST) & "..."
    If skipped <> "" Then report = report & vbLf & vbLf & "Left as they were:" & skipped
End Sub

Public Function CanSpill(ByVal cell As Object) As Boolean
    On Error GoTo olderExcel
    CanSpill = VarType(cell.Formula2) = vbString
olderExcel:
    Err.Clear
End Function

Public Sub EnterFormula(ByVal cell As Object, ByVal formulaText As String)
    cell.Formula2 = formulaText
End Sub

Private Sub Relink(ByVal book As Workbook, ByRef relinked As Long, ByRef skipped As String)
    Dim links As Variant, link As Variant, fileName As String
    links = book.LinkSources(xlExcelLinks)
    If Not IsArray(links) Then Exit Sub
    For Each link In links
        fileName = Mid$(link, InStrRev(Replace(link, "/", "\"), "\") + 1)
        If LCase$(fileName) = LCase$(ThisWorkbook.Name) And LCase$(link) <> LCase$(ThisWorkbook.FullName) Then
            On Error Resume Next
            book.ChangeLink link, ThisWorkbook.FullName, xlLinkTypeExcelLinks
            If Err.Number = 0 Then relinked = relinked + 1 Else skipped = skipped & vbLf & "The link to " & link & ": unprotect the sheets and try again"
            On Error GoTo 0
        End If
    Next link
End Sub

Private Sub Reenter(ByVal target As Worksheet, ByRef entered As Long, ByRef skipped As String)
    Dim formulas As Range, cell As Object
    If target.ProtectContents Then
        skipped = skipped & vbLf & target.Name & ": the sheet is protected"
        Exit Sub
    End If
    On Error Resume Next ' Excel counts finding none as an error
    Set formulas = target.UsedRange.SpecialCells(xlCellTypeFormulas)
    On Error GoTo 0
    If formulas Is Nothing Then Exit Sub
    For Each cell In formulas.Cells
        If CallsOurFunctions(cell) Then
            If cell.HasArray Then
                If cell.Address = cell.CurrentArray.Cells(1, 1).Address Then skipped = skipped & vbLf & target.Name & "!" & cell.CurrentArray.Address(False, False) & ": select it, then press F2 and Ctrl+Shift+Enter"
            ElseIf cell.NumberFormat = "@" Then
                skipped = skipped & vbLf & target.Name & "!" & cell.Address(False, False) & ": formatted as Text, so the formula would turn into text"
            Else
                If CanSpill(cell) Then EnterFormula cell, cell.Formula2 Else cell.Formula = cell.Formula
                entered = entered + 1
            End If
        End If
    Next cell
End Sub

Private Function FormulaCells(ByVal cell As Object) As Range
    Set FormulaCells = cell
    If cell.HasArray Then
        Set FormulaCells = cell.CurrentArray
    ElseIf CanSpill(cell) Then
        If cell.HasSpill Then Set FormulaCells = cell.SpillParent
    End If
End Function

Private Function CallsOurFunctions(ByVal cell As Range) As Boolean
    If cell.HasFormula Then CallsOurFunctions = MentionsOurFunctions(cell.Formula)
End Function

Public Function MentionsOurFunctions(ByVal formulaText As String) As Boolean
    Static entries As Collection
    Dim entry As Variant
    If entries Is Nothing Then Set entries = Catalog()
    For Each entry In entries
        If InStr(1, formulaText, entry(0) & "(", vbTextCompare) > 0 Then MentionsOurFunctions = True
    Next entry
End Function
