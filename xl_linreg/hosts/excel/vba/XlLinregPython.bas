' Starts Python through xlwings' DLL, and deals with a Python that will not start or has stopped.
Option Explicit
Option Private Module

#If Win64 Then
Private Const DLL_FILE As String = "xlwings64-{xlwings_version}.dll"
Private Declare PtrSafe Function XLPyDLLActivateAuto Lib "xlwings64-{xlwings_version}.dll" (ByRef server As Variant, ByVal commandLine As String, ByVal mode As Long) As Long
#Else
Private Const DLL_FILE As String = "xlwings32-{xlwings_version}.dll"
Private Declare PtrSafe Function XLPyDLLActivateAuto Lib "xlwings32-{xlwings_version}.dll" (ByRef server As Variant, ByVal commandLine As String, ByVal mode As Long) As Long
#End If
Private Declare PtrSafe Function LoadLibraryW Lib "kernel32" (ByVal fileName As LongPtr) As LongPtr

Private Const MODE_STOP As Long = -1
Private Const MODE_FIND As Long = 0
Private Const MODE_START As Long = 1
Private Const PYTHON_EXCEPTION As Long = &H80004005
Private Const SERVER_UNAVAILABLE As Long = &H800706BA
Private Const SERVER_UNAVAILABLE_IN_VBA As Long = 462
Private Const PAUSE_SECONDS As Long = 30

Private dllIsLoaded As Boolean
Private starts As Long
Private lastCallCrashed As Boolean
Private pausedAt As Date
Private pauseReason As String

Public Sub Refuse(ByVal reason As String)
    Err.Raise vbObjectError + 1000, "xl-linreg", reason
End Sub

' Calls a function of services.py, or of another module beside it.
Public Sub AskPython(ByVal service As String, ByRef arguments As Variant, ByRef reply As Variant, Optional ByVal moduleName As String = "services")
    Dim python As Object, attempt As Long, fault As Long, detail As String
    For attempt = 1 To 2
        Set python = RunningPython()
        On Error Resume Next
        ' The brackets pass by value. By reference, every cell would be copied back.
        reply = python.CallUDF(("xl_linreg.hosts.excel." & moduleName), (service), (arguments))
        fault = Err.Number
        detail = Err.Description
        On Error GoTo 0
        If fault = 0 Then
            lastCallCrashed = False
            Exit Sub
        End If
        If fault = PYTHON_EXCEPTION Then Refuse "xl-linreg could not finish. Run xl-linreg doctor, and if it finds nothing, report this: " & detail
        Set python = Nothing
        StopPython
        ' Only a call that never reached Python is sent again: the user may have ended a long one on purpose.
        If fault <> SERVER_UNAVAILABLE And fault <> SERVER_UNAVAILABLE_IN_VBA Then Exit For
    Next attempt
    If lastCallCrashed Then Pause "Python keeps stopping, perhaps for lack of memory. Use fewer rows, or run xl-linreg doctor."
    lastCallCrashed = True
    Refuse "Python stopped during this calculation. Press Ctrl+Alt+F9 to calculate again."
End Sub

Public Sub EndPause()
    pauseReason = ""
End Sub

' Gives every formula the same reason for a while, so that a sheet of them waits for one failure, not one each.
Private Sub Pause(ByVal reason As String)
    pausedAt = Now
    pauseReason = reason
    Refuse reason
End Sub

Private Function RunningPython() As Object
    Dim server As Variant
    If pauseReason <> "" Then
        If Abs(DateDiff("s", pausedAt, Now)) < PAUSE_SECONDS Then Refuse pauseReason
        EndPause
    End If
    If Not dllIsLoaded Then LoadDll
    If XLPyDLLActivateAuto(server, CurrentCommand(), MODE_FIND) = 0 Then Set RunningPython = server
    If Not RunningPython Is Nothing Then Exit Function

    StopPython
    If XLPyDLLActivateAuto(server, CurrentCommand(), MODE_START) <> 0 Then
        If InStr(server, "Could not create Python process") > 0 Then Pause "Python is missing or blocked. Run xl-linreg doctor, or install Python and xl-linreg again. It was at " & PythonPath()
        Pause "Python did not start. Run xl-linreg doctor. After an upgrade, run xl-linreg install."
    End If
    Set RunningPython = server
End Function

Private Sub LoadDll()
    Dim fullName As String
    fullName = DllFolder() & "\" & DLL_FILE
    If LoadLibraryW(StrPtr(fullName)) = 0 Then Pause "Python or xlwings has been removed or changed since this add-in was built. Run xl-linreg install again. Missing: " & fullName
    dllIsLoaded = True
End Sub

Private Sub StopPython()
    Dim unused As Variant
    XLPyDLLActivateAuto unused, CurrentCommand(), MODE_STOP
    starts = starts + 1
End Sub

' The DLL keeps one COM class id per command, and a dead server's id may stay registered. So each start is numbered.
Private Function CurrentCommand() As String
    CurrentCommand = LaunchCommand() & " " & starts
End Function
