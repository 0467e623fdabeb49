' Reads a formula's arguments, taking no more of a whole column or row than holds data.
Option Explicit
Option Private Module

Private Const DOWN As Long = 1
Private Const ACROSS As Long = 2
Private Const MISSING_ARGUMENT As Long = &H80020004 ' xlwings' mark for an argument that is left out
Private Const FEWEST_CELLS_TO_PACK As Long = 5000

' Data ranges that run to the sheet's edge are all cut at the same row, so they still line up when one ends in blanks.
' They stay two rows longer than any other data: equal or one longer would change which row counts as headings.
' ranges gets two texts for each argument: its address, and FactsOf it if it is data.
Public Sub ReadArguments(ByRef arguments As Variant, ByRef parameters As Variant, ByRef values As Variant, Optional ByRef ranges As Variant)
    Dim found() As Variant, known() As Variant, area As Range, i As Long, axis As Long, kept As Long
    Dim lastFilled(DOWN To ACROSS) As Long, longest(DOWN To ACROSS) As Long
    For i = 0 To UBound(arguments)
        If IsMissing(arguments(i)) Then arguments(i) = MISSING_ARGUMENT
        If IsObject(arguments(i)) Then
            If arguments(i).Areas.Count > 1 Then Refuse parameters(i) & " is made of separate ranges. Select one block of cells, and pick its columns with the option terms=."
        End If
        If IsData(parameters(i)) Then
            For axis = DOWN To ACROSS
                If ReachesEdge(arguments(i), axis) Then
                    lastFilled(axis) = Larger(lastFilled(axis), LastFilledLine(arguments(i), axis))
                Else
                    longest(axis) = Larger(longest(axis), LinesIn(arguments(i), axis))
                End If
            Next axis
        End If
    Next i

    ReDim found(0 To UBound(arguments))
    ReDim known(0 To 2 * UBound(arguments) + 1)
    For i = 0 To UBound(arguments)
        known(2 * i) = ""
        known(2 * i + 1) = ""
        If IsObject(arguments(i)) Then
            Set area = arguments(i)
            For axis = DOWN To ACROSS
                If ReachesEdge(arguments(i), axis) Then
                    If IsData(parameters(i)) Then
                        kept = Larger(lastFilled(axis) - FirstLine(area, axis) + 1, longest(axis) + 2)
                    Else
                        kept = Larger(LastFilledLine(area, axis) - FirstLine(area, axis) + 1, 1)
                    End If
                    If kept < LineCount(area, axis) Then Set area = Slice(area, axis, 1, kept)
                End If
            Next axis
            found(i) = area.Value2 ' .Value would cut currency to four decimals
            BlankTotalsRows area, found(i)
            known(2 * i) = FullAddress(area)
            If IsData(parameters(i)) And Not IsMissing(ranges) Then known(2 * i + 1) = FactsOf(area)
        Else
            found(i) = arguments(i)
        End If
    Next i
    values = found
    If Not IsMissing(ranges) Then ranges = known
End Sub

Public Sub PackLargeRanges(ByRef values As Variant)
    Dim i As Long
    For i = 0 To UBound(values)
        If IsGrid(values(i)) Then
            If CDbl(Extent(values(i), DOWN)) * Extent(values(i), ACROSS) >= FEWEST_CELLS_TO_PACK Then values(i) = Packed(values(i))
        End If
    Next i
End Sub

Public Function Larger(ByVal one As Long, ByVal other As Long) As Long
    If one > other Then Larger = one Else Larger = other
End Function

' A Table's totals row is no data, and its values may not show that: it can be filtered, or hold a count or a maximum.
' It stays only where the range starts in it, as Jobs[[#Totals],[Hours]] does.
Private Sub BlankTotalsRows(ByVal area As Range, ByRef grid As Variant)
    Dim table As ListObject, covered As Range, c As Long
    For Each table In area.Worksheet.ListObjects
        Set covered = Nothing
        If table.ShowTotals Then Set covered = Application.Intersect(area, table.TotalsRowRange)
        If Not covered Is Nothing Then
            If covered.Row > area.Row Then
                For c = 1 To covered.Columns.Count
                    grid(covered.Row - area.Row + 1, covered.Column - area.Column + c) = Empty
                Next c
            End If
        End If
    Next table
End Sub

Private Function LinesIn(ByRef argument As Variant, ByVal axis As Long) As Long
    If IsObject(argument) Then
        LinesIn = LineCount(argument, axis)
    ElseIf IsGrid(argument) Then
        LinesIn = Extent(argument, axis)
    ElseIf IsArray(argument) And axis = ACROSS Then
        LinesIn = Extent(argument, 1)
    End If
End Function

' Plain numbers cross COM several times faster than Variants. So a large range goes as its height, its numbers
' column by column, and the places and values of its other cells. The first cell is always listed, as no list can be empty.
Private Function Packed(ByRef grid As Variant) As Variant
    Dim numbers() As Double, places() As Long, others() As Variant
    Dim r As Long, c As Long, place As Long, listed As Long
    ReDim numbers(0 To Extent(grid, DOWN) * Extent(grid, ACROSS) - 1)
    ReDim places(0 To 0)
    ReDim others(0 To 0)
    For c = LBound(grid, 2) To UBound(grid, 2)
        For r = LBound(grid, 1) To UBound(grid, 1)
            If VarType(grid(r, c)) = vbDouble And place > 0 Then
                numbers(place) = grid(r, c)
            Else
                If listed > UBound(places) Then
                    ReDim Preserve places(0 To 2 * listed)
                    ReDim Preserve others(0 To 2 * listed)
                End If
                places(listed) = place
                others(listed) = grid(r, c)
                listed = listed + 1
            End If
            place = place + 1
        Next r
    Next c
    ReDim Preserve places(0 To listed - 1)
    ReDim Preserve others(0 To listed - 1)
    Packed = Array(Extent(grid, DOWN), numbers, places, others)
End Function

' Searches by halves with COUNTA, since End and Find skip hidden rows, and the used range counts formatted blanks.
Private Function LastFilledLine(ByVal area As Range, ByVal axis As Long) As Long
    Dim used As Range, low As Long, high As Long, probe As Long
    Set used = area.Worksheet.UsedRange
    high = FirstLine(used, axis) + LineCount(used, axis) - FirstLine(area, axis)
    probe = high
    Do While low < high
        If Application.WorksheetFunction.CountA(Slice(area, axis, probe, high)) > 0 Then low = probe Else high = probe - 1
        probe = (low + high + 1) \ 2
    Loop
    LastFilledLine = FirstLine(area, axis) + low - 1
End Function

Private Function ReachesEdge(ByRef argument As Variant, ByVal axis As Long) As Boolean
    If Not IsObject(argument) Then Exit Function
    ReachesEdge = FirstLine(argument, axis) + LineCount(argument, axis) > LineCount(argument.Worksheet.Cells, axis)
End Function

' A line is a row when going down, and a column when going across.
Private Function FirstLine(ByVal area As Range, ByVal axis As Long) As Long
    If axis = DOWN Then FirstLine = area.Row Else FirstLine = area.Column
End Function

Private Function LineCount(ByVal area As Range, ByVal axis As Long) As Long
    If axis = DOWN Then LineCount = area.Rows.Count Else LineCount = area.Columns.Count
End Function

Private Function Slice(ByVal area As Range, ByVal axis As Long, ByVal fromLine As Long, ByVal toLine As Long) As Range
    If axis = DOWN Then
        Set Slice = area.Resize(toLine - fromLine + 1, area.Columns.Count).Offset(fromLine - 1, 0)
    Else
        Set Slice = area.Resize(area.Rows.Count, toLine - fromLine + 1).Offset(0, fromLine - 1)
    End If
End Function

Private Function Extent(ByRef values As Variant, ByVal dimension As Long) As Long
    Extent = UBound(values, dimension) - LBound(values, dimension) + 1
End Function
