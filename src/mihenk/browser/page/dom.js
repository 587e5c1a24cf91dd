// The files of this folder are joined into one function that runs before the page's own scripts,
// in every frame. What they put on `api` can be called from Python.

const shadowRoots = new Set();
const rootListeners = [];

/** Replace a method. `replacement` gets the original, bound, and then the arguments. */
function wrap(owner, name, replacement) {
  const original = owner?.[name];
  if (!original) return;
  owner[name] = function (...args) {
    return replacement.call(this, original.bind(this), ...args);
  };
}

function addRoot(root) {
  shadowRoots.add(root);
  treeObserver.observe(root, { subtree: true, childList: true });
  rootListeners.forEach(listener => listener(root));
  return root;
}

wrap(Element.prototype, 'attachShadow', (attach, options) => addRoot(attach(options)));

// The parser makes a declarative shadow root with no call, so new elements are searched for one.
let hasNewElements = true;
const treeObserver = new MutationObserver(() => (hasNewElements = true));
treeObserver.observe(document, { subtree: true, childList: true });

// A new frame or tab keeps its window, and so these scripts, when its first document arrives.
let watchedDocument = document;
api.watchDocument = () => {
  if (document === watchedDocument) return;
  watchedDocument = document;
  hasNewElements = true;
  treeObserver.observe(document, { subtree: true, childList: true });
  rootListeners.forEach(listener => listener(document));
};

// The browser's own, as a polyfill's may give stand-ins for the elements.
const queries = [Document, DocumentFragment, Element].map(kind => [kind, kind.prototype.querySelectorAll]);
const allIn = (root, selector) => [...queries.find(([kind]) => root instanceof kind)[1].call(root, selector)];

function findDeclaredRoots(root) {
  for (const { shadowRoot } of allIn(root, '*')) {
    if (shadowRoot && !shadowRoots.has(shadowRoot)) addRoot(shadowRoot);
    if (shadowRoot) findDeclaredRoots(shadowRoot);
  }
}

function roots() {
  api.watchDocument();
  if (treeObserver.takeRecords().length || hasNewElements) findDeclaredRoots(document);
  hasNewElements = document.readyState === 'loading';
  return [document, ...[...shadowRoots].filter(root => root.isConnected)];
}

function select(selector) {
  return roots().flatMap(root => allIn(root, selector));
}

function parentOf(node) {
  return node.assignedSlot ?? node.parentElement ?? node.getRootNode().host;
}

function* lineage(element) {
  for (let node = element; node; node = parentOf(node)) yield node;
}

function describe(node) {
  const element = node instanceof Element ? node : node?.parentElement;
  if (!element) return 'a removed element';
  const classes = Array.from(element.classList).slice(0, 2).map(name => `.${name}`).join('');
  return element.localName + (element.id ? `#${element.id}` : classes);
}

function isDisplayed(element) {
  return element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
}

const asBox = ({ x, y, width, height }) => [x, y, width, height];

function inViewport({ left, top, right, bottom, width, height }) {
  return width > 0 && height > 0 && right > 0 && bottom > 0 && left < innerWidth && top < innerHeight;
}

function areaInViewport(element) {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  return (
    Math.max(0, Math.min(right, innerWidth) - Math.max(left, 0)) *
    Math.max(0, Math.min(bottom, innerHeight) - Math.max(top, 0))
  );
}

api.isSelector = selector => {
  try {
    document.createDocumentFragment().querySelector(selector);
    return true;
  } catch {
    return false;
  }
};

// A syntax error has no stack, so what the browser reports of it does not say where it is.
const logError = console.error.bind(console);
addEventListener('error', ({ error, filename, lineno, colno }) => {
  if (error instanceof SyntaxError && filename && !/\n +at /.test(error.stack)) {
    logError(`${error} at ${filename}:${lineno}:${colno}`);
  }
});
