// What Excel for Windows gives an add-in's page before office.js loads. Messages pass to and from excel.py.
(({ version, theme }) => {
  const sets = { excelapi: "1.14", customfunctions: "1.9", customfunctionsruntime: "1.3", sharedruntime: "1.1" };
  const context = {
    GetAppType: () => 1,
    GetSolutionRef: () => "test",
    GetAppVersionMajor: () => 16,
    GetAppVersionMinor: () => 1,
    GetAppUILocale: () => "en-US",
    GetAppDataLocale: () => "en-US",
    GetDocUrl: () => "",
    GetAppCapabilities: () => 1,
    GetActivationMode: () => 0,
    GetControlIntegrationLevel: () => 0,
    GetSettings: () => ({ Read() {} }),
    GetHostFullVersion: () => version,
    GetOfficeThemeInfo: () => JSON.stringify({ bodyBackgroundColor: theme }),
    GetSupportedMatrix: () => JSON.stringify(sets),
  };
  window.external = { GetContext: () => context, GetLoggingAllowed: () => false, RegisterEvent() {}, Execute() {} };

  const outbox = [];
  let wake = () => {};
  window._richApiNativeBridge = { sendMessageToHost: (text) => (outbox.push(text), wake()) };

  // Bound now, since a test may replace the page's clock.
  const later = setTimeout.bind(window);
  window.exchange = async (texts) => {
    texts.forEach((text) => _richApiNativeBridge.onMessageFromHost(text));
    if (outbox.length === 0) await new Promise((resolve) => later((wake = resolve), 50));
    return outbox.splice(0);
  };
})(SETTINGS);
