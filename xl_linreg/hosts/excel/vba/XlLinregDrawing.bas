' Carries out the steps in which presentation/steps.py describes new sheets. It decides nothing about them.
Option Explicit
Option Private Module

Private Const POINTS_BETWEEN_CHARTS As Long = 4
Private Const LINE_DASH As Long = 4 ' msoLineDash

' What the steps that follow apply to.
Private lastRule As Object, lastFrame As Object, lastChart As Object, lastSeries As Object

' New sheets follow the sheet that is given. Sets lost to the first failure that the answer can stand without.
Public Sub DrawSheets(ByRef steps As Variant, ByVal previous As Worksheet, ByRef lost As String)
    Dim book As Workbook, made As New Collection, i As Long, fault As String
    Set book = previous.Parent
    For i = 0 To UBound(steps, 1)
        If i Mod 200 = 0 Then Application.StatusBar = "Adding the answer: " & (100 * i) \ UBound(steps, 1) & "%"
        On Error Resume Next
        If steps(i, 0) = "sheet" Then
            AddSheet previous, steps(i, 1), made
        ElseIf steps(i, 0) = "room" Then
            made.Add previous.Range(steps(i, 2))
        Else
            Draw steps(i, 0), book.Worksheets(steps(i, 1)).Range(steps(i, 2)), steps(i, 3)
        End If
        fault = IIf(Err.Number = 0, "", Err.Description)
        If fault <> "" And steps(i, 4) = "chart" Then DeleteChart
        On Error GoTo 0
        If fault <> "" And steps(i, 4) = "answer" Then
            TakeBack made
            Refuse "Excel could not add the answer, so nothing was added: " & fault
        End If
        If fault <> "" And lost = "" Then lost = "Excel could not draw " & IIf(steps(i, 4) = "chart", "a chart: ", "some formatting: ") & fault
    Next i
End Sub

Private Sub AddSheet(ByRef previous As Worksheet, ByVal sheetName As String, ByVal made As Collection)
    Set previous = previous.Parent.Worksheets.Add(After:=previous)
    made.Add previous
    previous.Name = sheetName
    Application.ActiveWindow.DisplayGridlines = False
End Sub

Private Sub TakeBack(ByVal made As Collection)
    Dim part As Object
    Application.DisplayAlerts = False
    For Each part In made
        If TypeName(part) = "Range" Then part.Clear Else part.Delete
    Next part
    Application.DisplayAlerts = True
End Sub

' The chart's later steps then fail too, and change nothing.
Private Sub DeleteChart()
    Dim failed As Object
    Set failed = lastFrame
    Set lastFrame = Nothing
    Set lastChart = Nothing
    Set lastSeries = Nothing
    If Not failed Is Nothing Then failed.Delete
End Sub

' The apostrophe keeps a heading such as =1+1 or 2024 as the text that it is.
Public Sub WriteText(ByVal cell As Range, ByVal content As String)
    cell.Value2 = "'" & content
End Sub

Private Sub Draw(ByVal action As String, ByVal block As Range, ByVal content As Variant)
    Select Case action
        Case "formula": block.Formula = content
        Case "number": block.Value2 = content
        Case "text": WriteText block, content
        Case "table"
            If CanSpill(block.Cells(1, 1)) Then EnterFormula block.Cells(1, 1), content Else block.FormulaArray = content
        Case "width": block.EntireColumn.ColumnWidth = content
        Case "height": block.EntireRow.RowHeight = content
        Case "merge": block.Merge
        Case "wrap": block.WrapText = True
        Case "align": Align block, content
        Case "box": block.Borders.Color = Colour(content)
        Case "print": PrintOnOnePage block
        Case "hide": block.Worksheet.Visible = xlSheetHidden
        Case "show"
            block.Worksheet.Activate
            block.Select
        Case "highlight": AddRule block, content
        Case "chart": AddChart block, content
        Case "series"
            Set lastSeries = lastChart.SeriesCollection.NewSeries
            lastSeries.Values = LinkTo(block)
            lastSeries.Name = content
        Case "series x": lastSeries.XValues = LinkTo(block)
        Case Else
            If action Like "highlight *" Then
                SetLook lastRule, Mid$(action, Len("highlight ") + 1), content
            ElseIf action Like "chart *" Then
                SetOnChart action, block, content
            ElseIf action Like "series *" Then
                SetOnSeries action, block, content
            Else
                SetLook block, action, content
            End If
    End Select
End Sub

Private Sub Align(ByVal block As Range, ByVal side As String)
    block.VerticalAlignment = xlTop
    If side = "right" Then block.HorizontalAlignment = xlRight Else block.HorizontalAlignment = xlLeft
    If side = "indented" Then block.IndentLevel = 1
End Sub

' Cells and conditional formats have these members in common.
Private Sub SetLook(ByVal target As Object, ByVal action As String, ByVal content As Variant)
    Select Case action
        Case "bold": target.Font.Bold = content
        Case "italic": target.Font.Italic = content
        Case "size": target.Font.Size = content
        Case "colour": target.Font.Color = Colour(content)
        Case "fill": target.Interior.Color = Colour(content)
        Case "format": target.NumberFormat = content
        Case Else: RefuseStep action
    End Select
End Sub

Private Sub PrintOnOnePage(ByVal block As Range)
    On Error Resume Next ' a PC with no printer refuses every page setting
    block.Worksheet.PageSetup.PrintArea = block.Address
    block.Worksheet.PageSetup.Zoom = False
    block.Worksheet.PageSetup.FitToPagesWide = 1
    block.Worksheet.PageSetup.FitToPagesTall = 1
    Err.Clear
End Sub

' Excel reads a condition in the user's own language, and relative to the active cell.
Private Sub AddRule(ByVal block As Range, ByVal condition As String)
    Dim scratch As Range, translated As String
    Set lastRule = Nothing
    Set scratch = EmptyCell(block.Worksheet)
    scratch.Formula = condition
    translated = scratch.FormulaLocal
    scratch.Clear
    block.Worksheet.Activate
    block.Cells(1, 1).Select
    Set lastRule = block.FormatConditions.Add(xlExpression, , translated)
    lastRule.SetLastPriority
    lastRule.StopIfTrue = True
    block.Worksheet.Range("A1").Select
End Sub

' A chart may read even its NumberFormat in the user's own codes, in which #,##0 can mean three decimals.
Private Sub SetLocalFormat(ByVal labels As Object, ByVal home As Worksheet, ByVal code As String)
    Dim scratch As Range, translated As String
    If code = "General" Then Exit Sub
    Set scratch = EmptyCell(home)
    scratch.NumberFormat = code
    translated = scratch.NumberFormatLocal
    scratch.Clear
    labels.NumberFormatLocal = translated
End Sub

' One in which to translate a formula or a format. It lies beyond all that the sheet uses.
Private Function EmptyCell(ByVal home As Worksheet) As Range
    Set EmptyCell = home.Cells(1, home.UsedRange.Column + home.UsedRange.Columns.Count)
End Function

Private Sub AddChart(ByVal block As Range, ByVal kind As String)
    Set lastFrame = Nothing
    Set lastFrame = block.Worksheet.ChartObjects.Add(block.Left, block.Top, block.Width, block.Height - POINTS_BETWEEN_CHARTS)
    Set lastChart = lastFrame.Chart
    Select Case kind
        Case "bars": lastChart.ChartType = xlBarClustered
        Case "columns": lastChart.ChartType = xlColumnStacked
        Case Else: lastChart.ChartType = xlXYScatterLines
    End Select
    Do While lastChart.SeriesCollection.Count > 0 ' Excel may have guessed some from the selection
        lastChart.SeriesCollection(1).Delete
    Loop
End Sub

Private Sub SetOnChart(ByVal action As String, ByVal block As Range, ByVal content As Variant)
    Select Case action
        Case "chart title"
            lastChart.HasTitle = True
            lastChart.ChartTitle.Text = content
            lastChart.ChartTitle.Characters.Font.Size = 12
        Case "chart bars"
            lastChart.ChartGroups(1).Overlap = 100
            lastChart.ChartGroups(1).GapWidth = 40
            lastChart.Axes(xlCategory).ReversePlotOrder = True
            lastChart.Axes(xlValue).MinimumScale = 0
            lastChart.Axes(xlValue).HasMajorGridlines = False
            lastChart.Axes(xlValue).Delete
        Case "chart x title": NameAxis lastChart.Axes(xlCategory), content
        Case "chart y title": NameAxis lastChart.Axes(xlValue), content
        Case "chart gridlines"
            lastChart.Axes(xlValue).HasMajorGridlines = True
            lastChart.Axes(xlValue).MajorGridlines.Border.Color = Colour(content)
        Case "chart x format": SetLocalFormat lastChart.Axes(xlCategory).TickLabels, block.Worksheet, content
        Case "chart y format": SetLocalFormat lastChart.Axes(xlValue).TickLabels, block.Worksheet, content
        Case "chart x step": lastChart.Axes(xlCategory).MajorUnit = content
        Case "chart x least": lastChart.Axes(xlCategory).MinimumScale = content
        Case "chart most"
            lastChart.Axes(xlCategory).MaximumScale = content
            lastChart.Axes(xlValue).MaximumScale = content
        Case "chart legend"
            lastChart.HasLegend = content
            If content Then lastChart.Legend.Position = xlLegendPositionBottom
        Case "chart unlisted": lastChart.Legend.LegendEntries(CLng(content)).Delete
        Case Else: RefuseStep action
    End Select
End Sub

Private Sub NameAxis(ByVal chartAxis As Object, ByVal title As String)
    chartAxis.HasTitle = True
    chartAxis.AxisTitle.Text = title
    chartAxis.TickLabelPosition = xlTickLabelPositionLow
End Sub

Private Sub SetOnSeries(ByVal action As String, ByVal block As Range, ByVal content As Variant)
    Select Case action
        Case "series fill"
            If content = "" Then lastSeries.Format.Fill.Visible = False Else lastSeries.Format.Fill.ForeColor.RGB = Colour(content)
        Case "series labels"
            lastSeries.HasDataLabels = True
            SetLocalFormat lastSeries.DataLabels, block.Worksheet, content
        Case "series line"
            If content = "" Then lastSeries.ChartType = xlXYScatter Else lastSeries.Format.Line.ForeColor.RGB = Colour(content)
        Case "series weight": lastSeries.Format.Line.Weight = content
        Case "series dashed": If content Then lastSeries.Format.Line.DashStyle = LINE_DASH
        Case "series marker"
            If content = "" Then
                lastSeries.MarkerStyle = xlMarkerStyleNone
            Else
                lastSeries.MarkerStyle = xlMarkerStyleCircle
                lastSeries.MarkerBackgroundColor = Colour(content)
                lastSeries.MarkerForegroundColor = Colour(content)
            End If
        Case "series marker size": lastSeries.MarkerSize = CLng(content)
        Case Else: RefuseStep action
    End Select
End Sub

Private Function LinkTo(ByVal block As Range) As String
    LinkTo = "='" & block.Worksheet.Name & "'!" & block.Address
End Function

' From a code such as #1F3864.
Private Function Colour(ByVal code As String) As Long
    Colour = RGB(CLng("&H" & Mid$(code, 2, 2)), CLng("&H" & Mid$(code, 4, 2)), CLng("&H" & Mid$(code, 6, 2)))
End Function

Private Sub RefuseStep(ByVal action As String)
    Refuse "This add-in is older than its Python, and cannot draw """ & action & """. Run xl-linreg install again."
End Sub
