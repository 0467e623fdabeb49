<?xml version="1.0" encoding="UTF-8"?>
<OfficeApp xmlns="http://schemas.microsoft.com/office/appforoffice/1.1"
           xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
           xmlns:bt="http://schemas.microsoft.com/office/officeappbasictypes/1.0"
           xsi:type="TaskPaneApp">
  <Id>$id</Id>
  <Version>$version</Version>
  <ProviderName>xl-linreg</ProviderName>
  <DefaultLocale>en-US</DefaultLocale>
  <DisplayName DefaultValue="xl-linreg"/>
  <Description DefaultValue="Linear regression as live worksheet functions. No cell leaves your computer."/>
  <IconUrl DefaultValue="$url/icon-32.png"/>
  <HighResolutionIconUrl DefaultValue="$url/icon-64.png"/>
  <SupportUrl DefaultValue="$url/index.html"/>
  <Hosts>
    <Host Name="Workbook"/>
  </Hosts>
  <Requirements>
    <Sets DefaultMinVersion="1.1">
      <Set Name="ExcelApi" MinVersion="1.12"/>
      <Set Name="SharedRuntime" MinVersion="1.1"/>
      <Set Name="CustomFunctionsRuntime" MinVersion="1.3"/>
    </Sets>
  </Requirements>
  <DefaultSettings>
    <SourceLocation DefaultValue="$url/index.html"/>
  </DefaultSettings>
  <Permissions>ReadWriteDocument</Permissions>
  <VersionOverrides xmlns="http://schemas.microsoft.com/office/taskpaneappversionoverrides"
                    xsi:type="VersionOverridesV1_0">
    <Hosts>
      <Host xsi:type="Workbook">
        <Runtimes>
          <Runtime resid="Page" lifetime="long"/>
        </Runtimes>
        <AllFormFactors>
          <ExtensionPoint xsi:type="CustomFunctions">
            <Script>
              <SourceLocation resid="Script"/>
            </Script>
            <Page>
              <SourceLocation resid="Page"/>
            </Page>
            <Metadata>
              <SourceLocation resid="Metadata"/>
            </Metadata>
          </ExtensionPoint>
        </AllFormFactors>
        <DesktopFormFactor>
          <FunctionFile resid="Page"/>
          <ExtensionPoint xsi:type="PrimaryCommandSurface">
            <OfficeTab id="TabHome">
              <Group id="XlLinreg.Group">
                <Label resid="Product"/>
                <Icon>
                  <bt:Image size="16" resid="Icon16"/>
                  <bt:Image size="32" resid="Icon32"/>
                  <bt:Image size="80" resid="Icon80"/>
                </Icon>
                <Control xsi:type="Button" id="XlLinreg.Pane">
                  <Label resid="Button"/>
                  <Supertip>
                    <Title resid="Button"/>
                    <Description resid="Tip"/>
                  </Supertip>
                  <Icon>
                    <bt:Image size="16" resid="Icon16"/>
                    <bt:Image size="32" resid="Icon32"/>
                    <bt:Image size="80" resid="Icon80"/>
                  </Icon>
                  <Action xsi:type="ShowTaskpane">
                    <SourceLocation resid="Page"/>
                  </Action>
                </Control>
              </Group>
            </OfficeTab>
          </ExtensionPoint>
        </DesktopFormFactor>
      </Host>
    </Hosts>
    <Resources>
      <bt:Images>
        <bt:Image id="Icon16" DefaultValue="$url/icon-16.png"/>
        <bt:Image id="Icon32" DefaultValue="$url/icon-32.png"/>
        <bt:Image id="Icon80" DefaultValue="$url/icon-80.png"/>
      </bt:Images>
      <bt:Urls>
        <bt:Url id="Page" DefaultValue="$url/index.html"/>
        <bt:Url id="Script" DefaultValue="$url/addin.js"/>
        <bt:Url id="Metadata" DefaultValue="$url/functions.json"/>
      </bt:Urls>
      <bt:ShortStrings>
        <bt:String id="Product" DefaultValue="xl-linreg"/>
        <bt:String id="Button" DefaultValue="Regression"/>
      </bt:ShortStrings>
      <bt:LongStrings>
        <bt:String id="Tip" DefaultValue="Ask a question of a table: a forecast, what drives it, or a gap between groups."/>
      </bt:LongStrings>
    </Resources>
  </VersionOverrides>
</OfficeApp>
