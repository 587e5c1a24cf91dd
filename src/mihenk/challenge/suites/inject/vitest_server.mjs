// Keeps Vitest loaded from one run to the next, as its watch mode does. Each test file still gets
// a fresh worker. Where that cannot be done safely, this exits, and mihenk starts Vitest each time.
import fs from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const [folder, program, ...words] = process.argv.slice(2);
const entry = createRequire(fs.realpathSync(program)).resolve("vitest/node");
const { createVitest, parseCLI } = await import(pathToFileURL(entry));

Object.assign(process.env, { TEST: "true", VITEST: "true", NODE_ENV: process.env.NODE_ENV ?? "test" });
// The tests' temporary folder is emptied before each run, so Vitest's own files go elsewhere.
const temporary = process.env.TMPDIR;
process.env.TMPDIR = folder;
const vitest = await createVitest("test", { ...parseCLI(["vitest", ...words]).options, watch: false });
process.env.TMPDIR = temporary;

const keepsState = ({ config }) =>
  config.globalSetup?.length || config.browser?.enabled || config.isolate === false;
if (!vitest.invalidateFile || vitest.projects.some(keepsState)) process.exit(1);
await vitest.init();
const ownWorkers = new Map([vitest, ...vitest.projects].map(({ config }) => [config, config.maxWorkers]));

for (;;) {
  while (!fs.existsSync(`${folder}/request`)) await new Promise((done) => setTimeout(done, 20));
  const request = JSON.parse(fs.readFileSync(`${folder}/request`, "utf8"));
  fs.unlinkSync(`${folder}/request`);
  for (const file of request.changed) vitest.invalidateFile(file);
  for (const [config, workers] of ownWorkers) {
    config.bail = Number(request.stopsEarly);
    config.maxWorkers = request.isOnOneCore ? 1 : workers;
  }
  vitest.config.related = request.isByImports ? request.units : undefined;
  const files = await vitest.getRelevantTestSpecifications(request.isByImports ? [] : request.units);
  await vitest.runTestSpecifications(files);
  fs.writeFileSync(`${folder}/answer.new`, String(process.exitCode ?? 0));
  fs.renameSync(`${folder}/answer.new`, `${folder}/answer`);
  process.exitCode = 0;
}
