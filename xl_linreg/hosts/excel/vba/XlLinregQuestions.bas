' Reads the selected table and adds a question's answer. Python decides what to ask, and what to add.
Option Explicit
Option Private Module

Private Const PARTS_OF_A_PLACE As Long = 4

' Gives the table's cells, its place, its columns' number formats, its date system, FactsOf it, and how many rows are hidden.
Public Sub ReadTable(ByVal picked As Range, ByRef table As Variant)
    Dim home As Worksheet, block As Range, values As Variant, found As Variant, listed As Variant, formats() As Variant
    Dim r As Long, c As Long, hidden As Long
    If picked.Areas.Count > 1 Then Refuse "Select one block of cells, or one cell inside your table."
    Set home = picked.Worksheet
    Set block = Application.Intersect(home.Range(picked, picked.Cells(1, 1).CurrentRegion).EntireColumn, home.UsedRange)
    If block Is Nothing Then Set block = picked.Cells(1, 1)
    listed = False
    If Not picked.ListObject Is Nothing Then listed = Array(picked.ListObject.Name, FullAddress(picked.ListObject.Range), picked.ListObject.ShowHeaders, picked.ListObject.ShowTotals)
    EndPause
    ReadCells block, values
    AskOrRefuse "find_table", Array(values, FullAddress(block), FullAddress(picked), listed), found
    ReDim formats(0 To UBound(found) - PARTS_OF_A_PLACE)
    For c = 0 To UBound(formats)
        formats(c) = home.Range(found(PARTS_OF_A_PLACE + c)).NumberFormat
    Next c
    Set block = home.Range(Mid$(found(0), InStrRev(found(0), "!") + 1))
    ReadCells block, values
    For r = 2 To block.Rows.Count
        If block.Rows(r).EntireRow.Hidden Then hidden = hidden + 1
    Next r
    table = Array(values, found, formats, home.Parent.Date1904, FactsOf(block), hidden)
End Sub

' Sets lost to what could not be drawn, though the answer stands.
Public Sub AddAnswer(ByVal question As String, ByVal home As Worksheet, ByRef table As Variant, ByVal typed As String, ByVal beside As Boolean, ByRef lost As String)
    Dim steps As Variant, used As String, fault As String
    If beside Then
        If home.ProtectContents Then Refuse "This sheet is protected. Choose Review > Unprotect Sheet to lift that."
        used = FullAddress(home.UsedRange)
    ElseIf home.Parent.ProtectStructure Then
        Refuse "This workbook's structure is protected, so no sheet can be added. Choose Review > Protect Workbook to lift that."
    End If
    On Error GoTo failed
    Application.StatusBar = "Fitting the model..."
    AskOrRefuse "steps", Array(question, table, typed, SheetNames(home.Parent), used), steps
    Application.ScreenUpdating = False
    DrawSheets steps, home, lost
failed:
    fault = Err.Description
    Application.ScreenUpdating = True
    Application.StatusBar = False
    If fault <> "" Then Refuse fault
End Sub

' For xl-linreg doctor --excel: Analyse Table with its defaults, from A1. Gives what went wrong, or "".
Public Function TryAnalysis() As String
    Dim home As Worksheet, table As Variant, lost As String
    On Error GoTo failed
    Set home = Application.ActiveSheet
    ReadTable home.Range("A1"), table
    AddAnswer "analyse", home, table, "", False, lost
    TryAnalysis = lost
    Exit Function
failed:
    TryAnalysis = Err.Description
End Function

Public Sub AskOrRefuse(ByVal service As String, ByRef arguments As Variant, ByRef reply As Variant)
    AskPython service, arguments, reply, "buttons"
    If Not IsArray(reply) Then Refuse reply
End Sub

Private Sub ReadCells(ByVal block As Range, ByRef values As Variant)
    ReadArguments Array(block), Array("known_x"), values
    PackLargeRanges values
End Sub

Public Function FullAddress(ByVal block As Range) As String
    FullAddress = "'" & Replace(block.Worksheet.Name, "'", "''") & "'!" & block.Address
End Function

' No sheet's name holds a slash.
Private Function SheetNames(ByVal book As Workbook) As String
    Dim other As Object, joined As String
    For Each other In book.Sheets
        joined = joined & "/" & other.Name
    Next other
    SheetNames = joined
End Function
