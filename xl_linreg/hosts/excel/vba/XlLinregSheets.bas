' The workbooks that the ribbon opens. Each is new, so no cell of the user's is overwritten.
Option Explicit
Option Private Module

Public Sub AddExample(ByVal templateName As String)
    Dim written As Variant
    EndPause
    AskPython "write_example", Array(templateName, ThisWorkbook.FullName), written, "buttons"
    Application.Workbooks.Add written
End Sub

Public Sub AddHelp()
    Dim target As Worksheet, r As Long
    Set target = Application.Workbooks.Add(xlWBATWorksheet).Worksheets(1)
    target.Range("A:C").ColumnWidth = 62
    WriteLabel target.Range("A1"), "xl-linreg " & PackageVersion()
    WriteText target.Range("A2"), "Select a cell in your table, and choose Regression > Ask a Question to have any of these formulas built for it."
    WriteText target.Range("A3"), "For an error, select its cell and click Explain Error. If every formula fails, run xl-linreg doctor in a Command Prompt."
    r = 3
    WriteList target, r, Array("Question", "Example"), Questions(), 0
    WriteList target, r, Array("Function", "Example", "What it gives"), Catalog(), 1
    target.Parent.Saved = True
End Sub

' Two rows below row r, which ends as the list's last. Each entry is shown from its item firstShown on.
Private Sub WriteList(ByVal target As Worksheet, ByRef r As Long, ByRef headings As Variant, ByVal entries As Collection, ByVal firstShown As Long)
    Dim entry As Variant, c As Long
    r = r + 2
    For c = 0 To UBound(headings)
        WriteLabel target.Cells(r, c + 1), headings(c)
    Next c
    For Each entry In entries
        r = r + 1
        For c = 0 To UBound(headings)
            WriteText target.Cells(r, c + 1), entry(firstShown + c)
            target.Cells(r, c + 1).WrapText = True
        Next c
    Next entry
End Sub

Private Sub WriteLabel(ByVal cell As Range, ByVal content As String)
    WriteText cell, content
    cell.Font.Bold = True
End Sub
