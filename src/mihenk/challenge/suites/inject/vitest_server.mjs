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

for (;;) {
  while (!fs.existsSync(`${folder}/request`)) await new Promise((done) => setTimeout(done, 20));
  const { changed, units } = JSON.parse(fs.readFileSync(`${folder}/request`, "utf8"));
  fs.unlinkSync(`${folder}/request`);
  for (const file of changed) vitest.invalidateFile(file);
  await vitest.runTestSpecifications(await vitest.globTestSpecifications(units));
  fs.writeFileSync(`${folder}/answer.new`, String(process.exitCode ?? 0));
  fs.renameSync(`${folder}/answer.new`, `${folder}/answer`);
  process.exitCode = 0;
}
