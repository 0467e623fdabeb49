' The Regression tab's buttons. Every dialog is here, so none can appear while a sheet calculates.
Option Explicit

Private Const DIALOG_TITLE As String = "xl-linreg"

Public Sub OpenExample(ByVal control As IRibbonControl)
    On Error GoTo failed
    AddExample control.Tag
    Exit Sub
failed:
    MsgBox Err.Description, vbExclamation, DIALOG_TITLE
End Sub

Public Sub Ask(ByVal control As IRibbonControl)
    Dim picked As Range, table As Variant, box As Variant, typed As String, reply As String, choice As Long, lost As String
    On Error GoTo failed
    Set picked = SelectedCells()
    ReadTable picked, table
    Do
        AskOrRefuse "next_prompt", Array(control.Tag, table, typed), box
        If box(0) <> "ask" Then Exit Do
        reply = InputBox(box(1), DIALOG_TITLE, box(2))
        If reply = "" Then Exit Sub
        typed = typed & reply & Chr$(31)
    Loop
    choice = vbYes
    If box(0) = "where" Then choice = MsgBox(box(1), vbYesNoCancel, DIALOG_TITLE)
    If box(0) = "beside" Then choice = MsgBox(box(1), vbOKCancel, DIALOG_TITLE)
    If choice = vbCancel Then Exit Sub
    AddAnswer control.Tag, picked.Worksheet, table, typed, choice <> vbYes, lost
    If lost <> "" Then MsgBox "The answer is there, but " & lost, vbInformation, DIALOG_TITLE
    Exit Sub
failed:
    MsgBox Err.Description, vbExclamation, DIALOG_TITLE
End Sub

Public Sub ExplainError(ByVal control As IRibbonControl)
    Dim message As String
    On Error GoTo failed
    Explain SelectedCells().Cells(1, 1), message
    MsgBox message, vbInformation, DIALOG_TITLE
    Exit Sub
failed:
    MsgBox Err.Description, vbExclamation, DIALOG_TITLE
End Sub

Public Sub RepairWorkbook(ByVal control As IRibbonControl)
    Dim report As String
    On Error GoTo failed
    If Application.ActiveWorkbook Is Nothing Then Refuse "Open the workbook to repair. If it is in Protected View, click Enable Editing."
    Reconnect Application.ActiveWorkbook, report
    MsgBox report, vbInformation, DIALOG_TITLE
    Exit Sub
failed:
    MsgBox Err.Description, vbExclamation, DIALOG_TITLE
End Sub

Public Sub ShowHelp(ByVal control As IRibbonControl)
    On Error GoTo failed
    AddHelp
    Exit Sub
failed:
    MsgBox Err.Description, vbExclamation, DIALOG_TITLE
End Sub

Private Function SelectedCells() As Range
    If TypeName(Application.Selection) <> "Range" Then Refuse "Select a cell in a worksheet first."
    Set SelectedCells = Application.Selection
End Function

' For xl-linreg doctor --excel: what the Examples button does. A failure goes in a new workbook, as nobody would see a dialog.
Public Sub TryExample(ByVal templateName As String)
    On Error GoTo failed
    AddExample templateName
    Exit Sub
failed:
    Application.Workbooks.Add(xlWBATWorksheet).Worksheets(1).Range("A1").Value2 = "'" & Err.Description
End Sub

' For xl-linreg doctor --excel. VBA compiles a module on first use, and no formula uses these.
Public Sub SelfTest()
    Dim report As String
    AddHelp
    Reconnect Application.ActiveWorkbook, report
End Sub
