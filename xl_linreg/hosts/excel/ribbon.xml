<?xml version="1.0" encoding="UTF-8"?>
<customUI xmlns="http://schemas.microsoft.com/office/2006/01/customui">
  <ribbon>
    <tabs>
      <tab id="xlLinregTab" label="Regression">
        <group id="xlLinregStart" label="Start">
          <menu id="xlLinregAsk" label="Ask a Question" size="large" imageMso="FunctionWizard"
                supertip="Builds the formula that answers a question about the selected table.">{questions}</menu>
          <menu id="xlLinregExamples" label="Examples" size="large" imageMso="FileOpen"
                supertip="Opens a worked example as a new workbook.">
            <button id="xlLinregRepairCompany" label="Quote a repair job" tag="repair_company"
                    onAction="XlLinregRibbon.OpenExample"/>
            <button id="xlLinregAdvertising" label="Sales against advertising" tag="advertising"
                    onAction="XlLinregRibbon.OpenExample"/>
            <button id="xlLinregForecast" label="Forecast monthly sales" tag="forecast"
                    onAction="XlLinregRibbon.OpenExample"/>
          </menu>
          <button id="xlLinregAnalyse" label="Analyse Table" size="large" imageMso="ChartTrendline"
                  supertip="Adds a one-page summary of what drives one column of the selected table, and a sheet of details."
                  tag="analyse" onAction="XlLinregRibbon.Ask"/>
        </group>
        <group id="xlLinregSupport" label="Support">
          <button id="xlLinregExplain" label="Explain Error" size="large" imageMso="ErrorChecking"
                  supertip="Says why the selected formula gives an error, and what to do."
                  onAction="XlLinregRibbon.ExplainError"/>
          <button id="xlLinregRepair" label="Repair" size="large" imageMso="Refresh"
                  supertip="Connects this workbook's regression formulas to the add-in on this PC."
                  onAction="XlLinregRibbon.RepairWorkbook"/>
          <button id="xlLinregHelp" label="Help" size="large" imageMso="Help"
                  supertip="Lists the questions and the functions in a new workbook."
                  onAction="XlLinregRibbon.ShowHelp"/>
        </group>
      </tab>
    </tabs>
  </ribbon>
</customUI>
