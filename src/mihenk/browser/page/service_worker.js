// A service worker takes a page's requests before the browser can hold them, so they are held here.

let networkDelay = 0;
const heldRequests = new Set();
const needsHolding = () => networkDelay > 0 && window.origin !== 'null' && navigator.serviceWorker?.controller;

function hold(isRoutineRequest = recurs(caller())) {
  return new Promise(release => heldRequests.add({ release, due: now + networkDelay, isRoutineRequest }));
}

function releaseRequests() {
  for (const request of [...heldRequests].filter(({ due }) => due <= now + 1 || !networkDelay)) {
    heldRequests.delete(request);
    request.release();
    noteCallback(request.isRoutineRequest);
  }
}

api.holdRequests = delay => {
  networkDelay = delay;
};
wrap(window, 'fetch', async (fetch, ...args) => {
  if (!needsHolding()) return fetch(...args);
  const request = new Request(...args);
  await hold();
  return fetch(request);
});

const heldSends = new WeakMap(); // false for a synchronous request, which cannot wait
wrap(XMLHttpRequest.prototype, 'open', function (open, ...args) {
  heldSends.set(this, (args.length < 3 || args[2]) && {});
  return open(...args);
});
wrap(XMLHttpRequest.prototype, 'abort', function (abort) {
  heldSends.delete(this);
  return abort();
});
wrap(XMLHttpRequest.prototype, 'send', function (send, ...args) {
  const opening = heldSends.get(this);
  if (!(opening && needsHolding())) return send(...args);
  hold().then(() => heldSends.get(this) === opening && send(...args));
});
