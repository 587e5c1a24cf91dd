// Loaded by each Node process that a test run starts: seeds Math.random and moves the clock,
// there, in the contexts that Jest makes, and in the pages that Playwright Test opens.
"use strict";
const fs = require("fs");
const Module = require("module");
const vm = require("vm");

// These two are sent as source into other contexts, so they must use nothing from this file.
function generator(seed) {
  let state = seed;
  // SplitMix32: a counter passed through a mixing function.
  const next = () => {
    let bits = (state = (state + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return (bits ^ (bits >>> 16)) >>> 0;
  };
  return () => (next() * 2 ** 21 + (next() >>> 11)) / 2 ** 53;
}

function replaceDate(now) {
  const Real = Date;
  Real.now = now;
  globalThis.Date = Real.prototype.constructor = new Proxy(Real, {
    apply: () => new Real(now()).toString(),
    construct: (target, args, kind) =>
      Reflect.construct(target, args.length ? args : [now()], kind),
  });
}

// A runner draws more numbers on some runs than on others, so the project's first draw starts a
// sequence of its own. Looking at the stack is slow, and is given up for a library that draws much.
function seededRandom(nextSeed, root) {
  const [early, late] = [generator(nextSeed()), generator(nextSeed())];
  let looksLeft = 2000;
  return () => {
    looksLeft = looksLeft && !calledByProject(root) ? looksLeft - 1 : 0;
    return looksLeft ? early() : late();
  };
}

// The clock reads the moment when the project's code first looks at it, and runs on.
function movedClock(moment, root) {
  const realNow = Date.now;
  const nanoseconds = process.hrtime.bigint;
  let began;
  const start = () => void (began ??= nanoseconds());
  const now = () => {
    if (began !== undefined) return Math.floor(moment + Number(nanoseconds() - began) / 1e6);
    if (!calledByProject(root)) return realNow();
    start();
    return Math.floor(moment);
  };
  return { start, now };
}

// A library that reads the clock as it is loaded does not count.
function calledByProject(root) {
  for (const frame of String(new Error().stack).split("\n")) {
    if (/node:internal\/modules|jest-runtime/.test(frame)) return false;
    if (frame.includes(root) && !/node_modules|preload\.cjs/.test(frame)) return true;
  }
  return false;
}

function after(owner, name, action) {
  const original = owner[name];
  owner[name] = async function (...args) {
    const result = await original.apply(this, args);
    await action(result);
    return result;
  };
}

function reachContexts(nextSeed, clock, root) {
  const { createContext } = vm;
  vm.createContext = (...args) => {
    const context = createContext(...args);
    const inside = (code) => vm.runInContext(`(${code})`, context);
    if (nextSeed) inside((random) => (Math.random = random))(seededRandom(nextSeed, root));
    if (clock) inside(replaceDate)(clock.now);
    // This is where `jest.retryTimes` keeps its number.
    const alwaysZero = { get: () => 0, set() {}, configurable: true };
    Object.defineProperty(context, Symbol.for("RETRY_TIMES"), alwaysZero);
    return context;
  };
}

function reachPages(nextSeed, clock) {
  const prepare = async (page) => {
    if (nextSeed) {
      // Each document gets a seed of its own, or a reload would draw the same numbers again.
      const seedNext = () =>
        page.addInitScript(`if (top === self) Math.random = (${generator})(${nextSeed()})`);
      await seedNext();
      page.on("framenavigated", (frame) => frame.parentFrame() || seedNext().catch(() => {}));
    }
    if (clock) {
      clock.start();
      const offset = clock.now() - Math.round(performance.timeOrigin + performance.now());
      await page.addInitScript(`(${replaceDate})((now => () => now() + ${offset})(Date.now))`);
    }
  };
  const load = Module._load;
  Module._load = function (name, ...rest) {
    const loaded = load.call(this, name, ...rest);
    if (name === "playwright-core" && loaded.chromium && !reachPages.done) {
      reachPages.done = true;
      for (const type of [loaded.chromium, loaded.firefox, loaded.webkit]) {
        after(type, "launch", (browser) =>
          after(browser, "newContext", (context) => after(context, "newPage", prepare)),
        );
      }
    }
    return loaded;
  };
}

function apply(request) {
  // Processes count themselves, so that no two of one run draw the same numbers.
  const mark = `${process.pid}.${process.hrtime.bigint()}\n`;
  fs.appendFileSync(request.processes, mark);
  const number = fs.readFileSync(request.processes, "utf8").split(mark)[0].split("\n").length;
  let nextSeed, clock;
  if (request.seed !== null) {
    const random = generator(Math.imul(request.seed, 0x2c1b3c6d) + Math.imul(number, 0x297a2d39));
    nextSeed = () => (random() * 2 ** 32) | 0;
    Math.random = seededRandom(nextSeed, request.root);
  }
  if (request.clock !== null) {
    clock = movedClock(request.clock / 1000, request.root);
    replaceDate(clock.now);
  }
  reachContexts(nextSeed, clock, request.root);
  if (process.env.PLAYWRIGHT_JSON_OUTPUT_FILE) reachPages(nextSeed, clock);
}

// An open handle keeps Jest alive for ever. Late work gets a second, as Jest itself allows it.
function exitAfter(report) {
  delete process.env._MIHENK_EXIT_AFTER; // for the tests' own processes
  const watch = setInterval(() => {
    if (!fs.existsSync(report)) return;
    clearInterval(watch);
    setTimeout(() => process.exit(), 1000).unref();
  }, 100).unref();
}

if (process.env._MIHENK_EXIT_AFTER) exitAfter(process.env._MIHENK_EXIT_AFTER);
if (process.env._MIHENK_PROVE) apply(JSON.parse(process.env._MIHENK_PROVE));
