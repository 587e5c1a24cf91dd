// A Jest reporter: writes each result as it comes, which `--json` does only at the end.
const fs = require("fs");

const request = JSON.parse(fs.readFileSync(process.env._MIHENK_CHALLENGE, "utf8"));
// Jest has read its arguments by now. Tests in its own process would see them, and some parse them.
process.argv.splice(2);

function write(name, assertionResults, message) {
  fs.appendFileSync(request.report, JSON.stringify({ name, assertionResults, message }) + "\n");
}

function plain({ ancestorTitles, title, status, failureMessages, duration }) {
  return { ancestorTitles, title, status, failureMessages, duration };
}

module.exports = class {
  // `--bail` would go on to the end of the file.
  onTestCaseResult(test, result) {
    if (request.stopsEarly && result.status === "failed") {
      write(test.path, [plain(result)], "");
      process.exit(1);
    }
  }

  onTestResult(test, result) {
    write(test.path, result.testResults.map(plain), result.testExecError ? result.failureMessage : "");
    if (request.stopsEarly && result.testExecError) process.exit(1);
  }
};
