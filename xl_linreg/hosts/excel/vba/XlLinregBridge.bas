' One formula's round trip: its arguments out to Python, and the result back in the form that a sheet needs.
Option Explicit
Option Private Module

Private Const LONGEST_TEXT_IN_AN_ARRAY As Long = 255

Private wantsReason As Boolean
Private firstReason As Variant

Public Function Answer(ByVal functionName As String, ByRef arguments As Variant, ByRef parameters As Variant, ByVal roomForReason As Boolean) As Variant
    Dim values As Variant, ranges As Variant, request As Variant, reply As Variant, padded As Boolean
    On Error GoTo failed
    padded = FillsBlock(functionName)
    RefuseImplicitIntersection functionName, arguments
    ReadArguments arguments, parameters, values, ranges
    ReviewFormula functionName, arguments, values
    AddFactsOfInputs functionName, arguments, parameters, ranges
    PackLargeRanges values
    request = Array(functionName, values, DateSystems(arguments), ranges, CallingSheet(), CallingFormula())
    AskPython "calculate", request, reply
    If wantsReason And firstReason = "" Then AskPython "reason", request, firstReason
    Answer = ForSheet(reply, padded)
    Exit Function
failed:
    If wantsReason And firstReason = "" Then firstReason = Err.Description
    reply = "#VALUE!"
    If roomForReason Then reply = Array(reply, Left$(Err.Description, LONGEST_TEXT_IN_AN_ARRAY))
    Answer = ForSheet(reply, padded)
End Function

' Calculates the cells again, and gives the reason of the first of our functions that fails, or "".
Public Sub FindReason(ByVal source As Range, ByRef reason As String)
    EndPause
    firstReason = ""
    wantsReason = True
    On Error Resume Next
    source.Calculate
    On Error GoTo 0
    wantsReason = False
    reason = firstReason
End Sub

Public Function IsGrid(ByRef values As Variant) As Boolean
    On Error GoTo notGrid
    If IsArray(values) Then IsGrid = UBound(values, 2) >= LBound(values, 2)
notGrid:
End Function

' Python's reply is one cell, one row, or a grid; both kinds of array count from 0.
Private Function ForSheet(ByRef reply As Variant, ByVal padded As Boolean) As Variant
    Dim grid() As Variant, twoWay As Boolean, r As Long, c As Long
    Dim lastRow As Long, lastColumn As Long, bottom As Long, rightmost As Long
    If Not IsArray(reply) Then
        ForSheet = CellValue(reply)
        Exit Function
    End If
    twoWay = IsGrid(reply)
    If twoWay Then
        lastRow = UBound(reply, 1)
        lastColumn = UBound(reply, 2)
    Else
        lastColumn = UBound(reply)
    End If

    ' Excel fills the rest of a Ctrl+Shift+Enter range with #N/A, or repeats a single row or column down or across it.
    bottom = lastRow
    rightmost = lastColumn
    If padded Then
        bottom = Larger(lastRow, Application.Caller.Rows.Count - 1)
        rightmost = Larger(lastColumn, Application.Caller.Columns.Count - 1)
    End If

    ReDim grid(0 To bottom, 0 To rightmost)
    For c = 0 To rightmost
        For r = 0 To bottom
            If r > lastRow Or c > lastColumn Then
                grid(r, c) = ""
            ElseIf twoWay Then
                grid(r, c) = CellValue(reply(r, c))
            Else
                grid(r, c) = CellValue(reply(c))
            End If
        Next r
    Next c
    ForSheet = grid
End Function

' An error comes as its code. Text that only reads as a code comes with one more space at its end.
Private Function CellValue(ByVal sent As Variant) As Variant
    CellValue = sent
    If VarType(sent) <> vbString Then Exit Function
    If Left$(sent, 1) <> "#" Then Exit Function
    If ErrorNumber(sent) <> 0 Then
        CellValue = CVErr(ErrorNumber(sent))
    ElseIf ErrorNumber(RTrim$(sent)) <> 0 Then
        CellValue = Left$(sent, Len(sent) - 1)
    End If
End Function
