' What the calling cell says about a call. Python reads the formula's text; this only fetches it and looks up names.
Option Explicit
Option Private Module

' The date system of the formula's workbook and of each range's, since a date reaches Python as a plain day number.
Public Function DateSystems(ByRef arguments As Variant) As Variant
    Dim books As New Collection, date1904() As Variant, i As Long
    If TypeName(Application.Caller) = "Range" Then books.Add Application.Caller.Worksheet.Parent
    For i = 0 To UBound(arguments)
        If IsObject(arguments(i)) Then books.Add arguments(i).Worksheet.Parent
    Next i
    If books.Count = 0 Then books.Add ThisWorkbook
    ReDim date1904(0 To books.Count - 1)
    For i = 1 To books.Count
        date1904(i - 1) = books(i).Date1904
    Next i
    DateSystems = date1904
End Function

Public Function CallingSheet() As String
    If TypeName(Application.Caller) = "Range" Then CallingSheet = Application.Caller.Worksheet.Name
End Function

' Outside an array formula, IF(C2:C13="N", B2:B13) tests one row, and hands over all of B2:B13 if that row passes.
Public Sub RefuseImplicitIntersection(ByVal functionName As String, ByRef arguments As Variant)
    Dim formulaText As String, reply As Variant, i As Long
    formulaText = CallingFormula()
    If formulaText = "" Then Exit Sub
    If CalculatesArrays(Application.Caller.Cells(1, 1)) Then Exit Sub
    AskPython "intersections", Array(functionName, formulaText, CalculatedArrays(arguments)), reply
    If reply(1) Then Refuse reply(0)
    For i = 2 To UBound(reply)
        If NamesManyCells(reply(i), Application.Caller.Worksheet) Then Refuse reply(0)
    Next i
End Sub

' A calculated array, such as LN(B2:B14), has no address, so only the formula shows which of its rows is a totals row.
' The formula also shows an @ that was typed in an array formula.
Public Sub ReviewFormula(ByVal functionName As String, ByRef arguments As Variant, ByRef values As Variant)
    Dim cell As Object, formulaText As String, calculated As Variant, totals As String, reply As Variant, i As Long
    formulaText = CallingFormula()
    If formulaText = "" Then Exit Sub
    Set cell = Application.Caller.Cells(1, 1)
    calculated = CalculatedArrays(arguments)
    For i = 0 To UBound(calculated)
        If calculated(i) Then
            totals = TotalsRows(cell.Worksheet.Parent, formulaText)
            Exit For
        End If
    Next i
    If totals = "" And InStr(Replace(formulaText, "[@", ""), "@") = 0 And InStr(formulaText, "SINGLE(") = 0 Then Exit Sub
    AskPython "review_formula", Array(functionName, formulaText, cell.Worksheet.Name, DefinedNames(cell.Worksheet.Parent), totals, calculated), reply
    If Not IsArray(reply) Then
        If reply <> "" Then Refuse reply
        Exit Sub
    End If
    For i = 1 To UBound(reply) Step 2
        BlankRow values, reply(i), reply(i + 1)
    Next i
End Sub

' A calculated array gets the facts of the ranges that it follows row for row, as LN(B2:B14) follows B2:B14.
Public Sub AddFactsOfInputs(ByVal functionName As String, ByRef arguments As Variant, ByRef parameters As Variant, ByRef ranges As Variant)
    Dim formulaText As String, calculated As Variant, reply As Variant, places As Variant, i As Long, k As Long
    formulaText = CallingFormula()
    If formulaText = "" Then Exit Sub
    calculated = CalculatedArrays(arguments)
    For i = 0 To UBound(calculated)
        If calculated(i) And IsData(parameters(i)) Then
            AskPython "input_ranges", Array(functionName, formulaText, CallingSheet(), i), reply
            places = Split(reply, Chr$(31))
            For k = 1 To UBound(places) Step 2
                ranges(2 * i + 1) = ranges(2 * i + 1) & InputFacts(places(k - 1), places(k))
            Next k
        End If
    Next i
End Sub

Private Function InputFacts(ByVal sheetName As String, ByVal place As String) As String
    Dim area As Range
    On Error GoTo elsewhere ' in another workbook
    Set area = Application.Caller.Worksheet.Parent.Worksheets(sheetName).Range(place)
    InputFacts = FullAddress(area) & Chr$(29) & FactsOf(area) & Chr$(29)
elsewhere:
End Function

' Whether the result goes straight into a Ctrl+Shift+Enter block of several cells, and not into another function.
Public Function FillsBlock(ByVal functionName As String) As Boolean
    Dim formulaText As String, reply As Variant
    formulaText = CallingFormula()
    If formulaText = "" Then Exit Function
    If Application.Caller.CountLarge = 1 Or Not Application.Caller.Cells(1, 1).HasArray Then Exit Function
    AskPython "is_one_call", Array(functionName, formulaText), reply
    FillsBlock = reply
End Function

Private Function CalculatedArrays(ByRef arguments As Variant) As Variant
    Dim calculated() As Variant, i As Long
    ReDim calculated(0 To UBound(arguments))
    For i = 0 To UBound(arguments)
        calculated(i) = False
        If Not IsObject(arguments(i)) Then calculated(i) = IsArray(arguments(i))
    Next i
    CalculatedArrays = calculated
End Function

' Each Table's name and its totals row's address, in the formula's own workbook and in any other that it mentions.
Private Function TotalsRows(ByVal home As Workbook, ByVal formulaText As String) As String
    Dim book As Workbook, found As String
    found = TotalsRowsOf(home, "", "")
    For Each book In Application.Workbooks
        If InStr(1, formulaText, book.Name, vbTextCompare) > 0 Then found = found & TotalsRowsOf(book, book.Name & "!", "[" & book.Name & "]")
    Next book
    TotalsRows = found
End Function

Private Function TotalsRowsOf(ByVal book As Workbook, ByVal beforeTable As String, ByVal beforeSheet As String) As String
    Dim holder As Worksheet, table As ListObject, found As String
    For Each holder In book.Worksheets
        For Each table In holder.ListObjects
            If table.ShowTotals Then found = found & Pair(beforeTable & table.Name, beforeSheet & holder.Name & "!" & table.TotalsRowRange.Address)
        Next table
    Next holder
    TotalsRowsOf = found
End Function

Private Function DefinedNames(ByVal book As Workbook) As String
    Dim defined As Object, found As String
    On Error Resume Next ' a damaged name has no definition to read
    For Each defined In book.Names
        found = found & Pair(defined.Name, defined.RefersTo)
    Next defined
    DefinedNames = found
End Function

Public Function Pair(ByVal key As String, ByVal content As String) As String
    Pair = key & Chr$(31) & content & Chr$(31)
End Function

' The row counts from 0, and -1 is the last. An array that ends above it stays as it is.
Private Sub BlankRow(ByRef values As Variant, ByVal position As Long, ByVal offset As Long)
    Dim grid As Variant, r As Long, c As Long
    grid = values(position)
    If Not IsGrid(grid) Then Exit Sub
    If offset < 0 Then r = UBound(grid, 1) Else r = LBound(grid, 1) + offset
    If r > UBound(grid, 1) Then Exit Sub
    For c = LBound(grid, 2) To UBound(grid, 2)
        grid(r, c) = Empty
    Next c
    values(position) = grid
End Sub

' Empty if a macro is calling, or if the sheet's protection hides its formulas.
Public Function CallingFormula() As String
    If TypeName(Application.Caller) <> "Range" Then Exit Function
    On Error Resume Next
    CallingFormula = Application.Caller.Cells(1, 1).Formula
End Function

' An Excel that spills marks each implicit intersection with @ in Formula2, and leaves the mark out of Formula.
Private Function CalculatesArrays(ByVal cell As Object) As Boolean
    If cell.HasArray Then
        CalculatesArrays = True
    ElseIf CanSpill(cell) Then
        CalculatesArrays = (cell.Formula2 = cell.Formula)
    End If
End Function

Private Function NamesManyCells(ByVal nameText As String, ByVal home As Worksheet) As Boolean
    Dim defined As Object
    On Error Resume Next
    Set defined = home.Names(nameText) ' a sheet's own name hides the workbook's
    If defined Is Nothing Then Set defined = home.Parent.Names(nameText)
    If defined Is Nothing Then Exit Function
    If MentionsOurFunctions(defined.RefersTo) Then Exit Function ' RefersToRange would calculate it, and so come back here
    NamesManyCells = defined.RefersToRange.CountLarge > 1
End Function
