// Work that goes on in real time, whatever page time does.

/** Resolves with true once the promise settles, or with false after `limit` ms of real time. */
function within(limit, promise) {
  return new Promise(resolve => {
    const timer = real.setTimeout(resolve, limit, false);
    const finish = () => {
      real.clearTimeout(timer);
      resolve(true);
    };
    promise.then(finish, finish);
  });
}

const firstOf = (target, ...names) =>
  new Promise(resolve => names.forEach(name => target.addEventListener(name, resolve, { once: true })));

// Work that is sure to end by itself. Page time stands still for it, so it takes equally long on
// any machine.

const LONGEST_STANDSTILL = 5000;
const localWork = new Set();
let isWorkEndless = false;

function awaitLocally(work, isRoutineWork = recurs(caller())) {
  localWork.add(work);
  const finish = () => {
    localWork.delete(work);
    noteCallback(isRoutineWork);
  };
  work.then(finish, finish);
}

async function finishLocalWork() {
  const deadline = real.now() + LONGEST_STANDSTILL;
  while (localWork.size && !isWorkEndless) {
    const hasEnded = await within(deadline - real.now(), Promise.allSettled(localWork));
    isWorkEndless = !hasEnded || real.now() > deadline;
    await drain();
  }
  // Past the limit it is only expected.
  for (const work of localWork) {
    const forget = () => expected.delete(work);
    expected.set(work, now);
    work.then(forget, forget);
  }
  localWork.clear();
}

const LOCAL_METHODS = {
  Blob: ['text', 'arrayBuffer', 'bytes'],
  Cache: ['match', 'matchAll', 'keys', 'delete'],
  CacheStorage: ['open', 'match', 'has', 'keys', 'delete'],
  Clipboard: ['read', 'readText', 'writeText'],
  CookieStore: ['get', 'getAll', 'set', 'delete'],
  FileSystemDirectoryHandle: ['getFileHandle', 'getDirectoryHandle', 'removeEntry'],
  FileSystemFileHandle: ['getFile', 'createWritable'],
  StorageManager: ['getDirectory', 'estimate'],
  SubtleCrypto: ['digest', 'encrypt', 'decrypt', 'sign', 'verify', 'deriveBits', 'deriveKey', 'generateKey', 'importKey'],
};
const localMethods = [
  ...Object.entries(LOCAL_METHODS).flatMap(([kind, names]) => names.map(name => [window[kind]?.prototype, name])),
  [WebAssembly, 'compile'],
  [WebAssembly, 'instantiate'],
  [window, 'createImageBitmap'],
];
for (const [owner, name] of localMethods) {
  wrap(owner, name, (start, ...args) => {
    const work = start(...args);
    awaitLocally(work);
    return work.then(); // a promise of the page's own, whose rejection is still reported as uncaught
  });
}

const ENDING_EVENTS = [
  [IDBFactory, ['open', 'deleteDatabase'], ['success', 'error', 'blocked']],
  [IDBDatabase, ['transaction'], ['complete', 'abort']],
  [FileReader, ['readAsText', 'readAsDataURL', 'readAsArrayBuffer'], ['loadend']],
];
for (const [{ prototype }, methods, events] of ENDING_EVENTS) {
  for (const name of methods) {
    wrap(prototype, name, function (start, ...args) {
      const result = start(...args);
      awaitLocally(firstOf(result ?? this, ...events));
      return result;
    });
  }
}

wrap(window.ServiceWorkerContainer?.prototype, 'register', (register, ...args) => {
  const work = register(...args);
  const activation = async ({ installing, active }) => {
    while (installing && !active && !/activated|redundant/.test(installing.state)) {
      await firstOf(installing, 'statechange');
    }
  };
  awaitLocally(work.then(activation));
  return work.then();
});

// Work that may never be answered. While some is open, page time keeps to the real pace.

const LONGEST_EXPECTATION = 3000;
const expected = new Map();

for (const [owner, name] of [[HTMLImageElement.prototype, 'decode'], [WebAssembly, 'instantiateStreaming']]) {
  wrap(owner, name, (start, ...args) => {
    const work = start(...args);
    expected.set(work, now);
    return work.finally(() => expected.delete(work));
  });
}

// Channels, by which something may reach the page at any moment. A development server's own is
// not the page's.

const channels = new Set();
let areSocketsMuted = false;
const DEVELOPMENT_CHANNEL = /vite-(hmr|ping)|[-/_]hmr\b|livereload/i;

function watchChannel(channel) {
  channels.add(channel);
  channel.addEventListener('message', () => {
    expected.delete(channel);
    noteCallback(recurs(channel));
  });
  channel.addEventListener('error', () => expected.delete(channel));
}

// The browser tells of a worker only once its script has come, and never if it is given up before.

let workerCount = 0;
const silentWorkers = new WeakSet();

function countWorker(worker) {
  workerCount += 1;
  silentWorkers.add(worker);
  worker.addEventListener('message', () => silentWorkers.delete(worker));
  worker.addEventListener('error', () => giveUpWorker(worker));
}

function giveUpWorker(worker) {
  if (silentWorkers.delete(worker)) workerCount -= 1;
}

/** How many workers the browser has told of or is sure to. */
api.workerCount = () => workerCount;

let hasDevelopmentServer = false;
for (const name of ['WebSocket', 'EventSource', 'Worker']) {
  window[name] = new Proxy(window[name], {
    construct(target, args, kind) {
      const channel = Reflect.construct(target, args, kind);
      if (DEVELOPMENT_CHANNEL.test(args.join())) {
        hasDevelopmentServer = true;
        return channel;
      }
      if (name === 'WebSocket') awaitLocally(firstOf(channel, 'open', 'close'));
      if (name === 'Worker') countWorker(channel);
      watchChannel(channel);
      return channel;
    },
  });
}
for (const [{ prototype }, name] of [[Worker, 'postMessage'], [WebSocket, 'send']]) {
  wrap(prototype, name, function (send, ...args) {
    if (areSocketsMuted && name === 'send' && channels.has(this)) return;
    if (channels.has(this) && !recurs(caller())) {
      expected.set(this, now);
      effects.add('request');
    }
    return send(...args);
  });
}
wrap(Worker.prototype, 'terminate', function (terminate) {
  channels.delete(this);
  expected.delete(this);
  giveUpWorker(this);
  return terminate();
});

function isListening() {
  const isOpen = channel => channel instanceof Worker || channel.readyState !== channel.CLOSED;
  const isPlaying = media => !media.paused && !media.loop && !media.ended;
  return [...channels].some(isOpen) || select('video, audio').some(isPlaying);
}

/** Whether the page has connected to a server that could tell it to reload. */
api.hasDevelopmentServer = () => hasDevelopmentServer;

api.muteSockets = () => {
  areSocketsMuted = true;
};
