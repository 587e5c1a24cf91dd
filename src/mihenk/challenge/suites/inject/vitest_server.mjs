// Keeps Vitest loaded from one run to the next, as its watch mode does. Each test file still gets
// a fresh worker. Where that cannot be done safely, this exits, and mihenk starts Vitest each time.
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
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

const owners = [vitest, ...vitest.projects];
const textOf = (file) => (fs.existsSync(file) ? fs.readFileSync(file, "utf8") : null);
// Settings may import the project's own source, which is then loaded only once.
const settings = owners.flatMap(({ vite }) => vite.config.configFileDependencies).map((file) => [file, textOf(file)]);
// Left to itself, Vitest keeps one core free for the user.
vitest.config.maxWorkers ??= os.availableParallelism?.();
const ownWorkers = new Map(owners.map(({ config }) => [config, [config.maxWorkers, config.fileParallelism]]));
// A plugin may keep what it has read of the source, and a worker that is shared, of an earlier file.
const isBuiltIn = ({ name }) => /^(vite:|vitest|builtin:|alias$)/.test(name);
const isShared = (pool) => pool?.isolate === false || pool?.singleFork || pool?.singleThread;
const isPlain = ({ vite, config }) => vite.config.plugins.every(isBuiltIn) && !Object.values(config.poolOptions ?? {}).some(isShared);
if (owners.every(isPlain)) fs.writeFileSync(`${folder}/keeps-nothing`, "");
const wasThere = new Map();
let request, wasOnOneCore;

vitest.config.sequence.sequencer = class extends vitest.config.sequence.sequencer {
  async sort(files) {
    const place = ({ moduleId }) => request.units.indexOf(moduleId);
    const sorted = await super.sort(files);
    return request.stopsAtNews ? sorted.sort((one, other) => place(one) - place(other)) : sorted;
  }
};

// `bail` stops sooner, but also at a test that fails with no edit.
vitest.reporters.push({
  onTestCaseResult(test) {
    if (request.stopsEarly || !request.stopsAtNews || test.result().state !== "failed") return;
    const titles = [test.name];
    for (let suite = test.parent; suite.type === "suite"; suite = suite.parent) titles.unshift(...[suite.name].filter(Boolean));
    if (!request.without.includes(`${test.module.moduleId}::${titles.join(" > ")}`)) vitest.cancelCurrentRun("test-failure");
  },
});

function forgetChangedFiles() {
  const loaded = new Set(vitest.projects.flatMap(({ vite }) => [...vite.moduleGraph.fileToModulesMap.keys()]));
  const hasComeOrGone = (file) => fs.existsSync(file) !== (wasThere.get(file) ?? (loaded.has(file) || undefined));
  // That changes where imports lead, and what tests there are.
  if (request.changed.some(hasComeOrGone)) {
    for (const file of loaded) vitest.invalidateFile(file);
    for (const project of vitest.projects) project.testFilesList = project.typecheckFilesList = null;
    vitest.clearSpecificationsCache();
  }
  for (const file of request.changed) {
    vitest.invalidateFile(file);
    wasThere.set(file, fs.existsSync(file));
  }
}

async function setWorkers() {
  for (const [config, own] of ownWorkers) {
    config.bail = Number(request.stopsEarly);
    [config.maxWorkers, config.fileParallelism] = request.isOnOneCore ? [1, false] : own;
  }
  // Version 3 counts its workers when it makes their pool.
  if (vitest.version.startsWith("3.") && wasOnOneCore !== request.isOnOneCore) {
    await vitest.pool?.close();
    vitest.pool = undefined;
  }
  wasOnOneCore = request.isOnOneCore;
}

for (;;) {
  while (!fs.existsSync(`${folder}/request`)) await new Promise((done) => setTimeout(done, 10));
  request = JSON.parse(fs.readFileSync(`${folder}/request`, "utf8"));
  fs.unlinkSync(`${folder}/request`);
  if (settings.some(([file, text]) => textOf(file) !== text)) process.exit(1);
  forgetChangedFiles();
  await setWorkers();
  vitest.config.related = request.isByImports ? request.units : undefined;
  const files = await vitest.getRelevantTestSpecifications(request.isByImports ? [] : request.units);
  await vitest.runTestSpecifications(files.filter(({ moduleId }) => !request.otherUnits.includes(moduleId)));
  for (const project of vitest.projects) {
    await project.typechecker?.stop();
    project.typechecker = undefined; // or the next run would get this one's results
  }
  fs.writeFileSync(`${folder}/answer.new`, String(process.exitCode ?? 0));
  fs.renameSync(`${folder}/answer.new`, `${folder}/answer`);
  process.exitCode = 0;
}
