' Fetches a range's formulas, its PivotTable totals and the cells beside it, in the form of hosts/origins.py. Python judges them.
Option Explicit
Option Private Module

Private Const MOST_CELLS_BESIDE As Long = 5000

Public Function FactsOf(ByVal area As Range) As String
    FactsOf = FormulasIn(area) & PivotTotalsIn(area) & CellsBeside(area)
End Function

' Labels stand to the left of a range, or above a single row. Only what was typed is read, never a value:
' that would make the calling formula wait for cells that are not among its arguments.
Private Function CellsBeside(ByVal area As Range) As String
    Dim beside As Range, texts As Variant, found() As String, depth As Long, r As Long, c As Long
    On Error GoTo hidden
    If area.Rows.Count > 1 Then
        depth = Smaller(area.Column - 1, MOST_CELLS_BESIDE \ area.Rows.Count)
        If depth > 0 Then Set beside = area.Offset(0, -depth).Resize(area.Rows.Count, depth)
    ElseIf area.Columns.Count > 1 Then
        depth = Smaller(area.Row - 1, MOST_CELLS_BESIDE \ area.Columns.Count)
        If depth > 0 Then Set beside = area.Offset(-depth, 0).Resize(depth, area.Columns.Count)
    End If
    If depth = 0 Then Exit Function
    texts = beside.Formula
    ReDim found(0 To UBound(texts, 1) * UBound(texts, 2))
    found(0) = beside.Address
    For r = 1 To UBound(texts, 1)
        For c = 1 To UBound(texts, 2)
            found((r - 1) * UBound(texts, 2) + c) = texts(r, c)
        Next c
    Next r
    CellsBeside = Chr$(30) & Join(found, Chr$(31))
hidden:
End Function

Private Function Smaller(ByVal one As Long, ByVal other As Long) As Long
    If one < other Then Smaller = one Else Smaller = other
End Function

' HasFormula is False if no cell has one, and Null if only some have.
Private Function FormulasIn(ByVal area As Range) As String
    Dim texts As Variant, found() As String, listed As Long, r As Long, c As Long
    On Error GoTo hidden ' by the sheet's protection, and then the values must tell
    If Not IsNull(area.HasFormula) Then
        If Not area.HasFormula Then Exit Function
    End If
    texts = area.Formula
    If Not IsArray(texts) Then Exit Function
    ReDim found(0 To UBound(texts, 1) * UBound(texts, 2))
    For c = 1 To UBound(texts, 2)
        For r = 1 To UBound(texts, 1)
            If Left$(texts(r, c), 1) = "=" Then
                found(listed) = Pair(r & " " & c, texts(r, c))
                listed = listed + 1
            End If
        Next r
    Next c
    ReDim Preserve found(0 To listed)
    FormulasIn = Join(found, "")
hidden:
End Function

Private Function PivotTotalsIn(ByVal area As Range) As String
    Dim pivot As Object, found As String
    On Error GoTo unknown ' a PivotTable with no values has no body
    For Each pivot In area.Worksheet.PivotTables
        If Not Application.Intersect(area, pivot.TableRange1) Is Nothing Then
            found = found & TotalsAmong(pivot.DataBodyRange.Columns(1), True, pivot.TableRange1)
            found = found & TotalsAmong(pivot.DataBodyRange.Rows(1), False, pivot.TableRange1)
        End If
    Next pivot
unknown:
    PivotTotalsIn = found
End Function

' A total has fewer labels than the innermost rows have. So has a folded group, which is data.
Private Function TotalsAmong(ByVal values As Range, ByVal ofRows As Boolean, ByVal whole As Range) As String
    Dim cell As Range, labels As Object, totals As Range, deepest As Long, isTotal As Boolean, found As String
    For Each cell In values.Cells
        Set labels = LabelsOf(cell, ofRows)
        If Not labels Is Nothing Then deepest = Larger(deepest, labels.Count)
    Next cell
    For Each cell In values.Cells
        Set labels = LabelsOf(cell, ofRows)
        isTotal = False
        If Not labels Is Nothing Then isTotal = labels.Count < deepest
        If isTotal Then
            If labels.Count > 0 Then isTotal = labels.Item(labels.Count).ShowDetail
        End If
        If isTotal Then
            If ofRows Then Set totals = cell.EntireRow Else Set totals = cell.EntireColumn
            found = found & Pair("pivot", Application.Intersect(totals, whole).Address)
        End If
    Next cell
    TotalsAmong = found
End Function

' Nothing in a blank line between groups.
Private Function LabelsOf(ByVal cell As Range, ByVal ofRows As Boolean) As Object
    On Error Resume Next
    If ofRows Then Set LabelsOf = cell.PivotCell.RowItems Else Set LabelsOf = cell.PivotCell.ColumnItems
End Function
