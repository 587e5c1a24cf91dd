// Where the elements of `no-layout-shift SELECTOR` are, so that they can be followed over frames.

const MOST_FOLLOWED = 300;
const MOST_SHIFT_SOURCES = 5; // the browser names no more for one shift
const followed = new Map();

/** From the top left of the page, with neither scrolling nor transforms. */
function layoutOffset(element, host) {
  let [x, y] = host.offset;
  let one = [...lineage(element)].find(each => each instanceof HTMLElement);
  for (; one; one = one.offsetParent) {
    x += one.offsetLeft + (one.offsetParent?.clientLeft ?? 0);
    y += one.offsetTop + (one.offsetParent?.clientTop ?? 0);
  }
  return [x, y];
}

/** An element that a page renders anew keeps its name: by its text, or else by its turn. */
function namesOf(elements, key) {
  const last = followed.get(key) ?? [];
  const now = elements.map(element => ({ element, text: element.textContent.slice(0, 200) }));
  const gone = last.filter(({ element }) => !element.isConnected);
  const take = one => one && gone.splice(gone.indexOf(one), 1)[0].name;
  for (const one of now) {
    one.name = last.find(({ element }) => element === one.element)?.name ?? take(gone.find(({ text }) => text === one.text));
  }
  for (const [index, one] of now.entries()) {
    const isInItsTurn = last.length === now.length && gone.includes(last[index]);
    one.name ??= isInItsTurn ? take(last[index]) : crypto.getRandomValues(new Uint32Array(2)).join();
  }
  followed.set(key, now);
  return now.map(({ name }) => name);
}

api.positions = (elements, host, key) => {
  const layout = new Layout(host);
  const isLaidOut = element => host.displayed && element.checkVisibility({ visibilityProperty: true });
  const shown = elements.flatMap(withBoxes).filter(isLaidOut).slice(0, MOST_FOLLOWED);
  const names = namesOf(shown, key);
  return shown.map((element, index) => ({
    name: names[index],
    element: describe(element),
    in_layout: layoutOffset(element, host),
    on_screen: layout.box(element.getBoundingClientRect()).slice(0, 2),
    sticks: [...lineage(element)].some(one => getComputedStyle(one).position === 'sticky'),
  }));
};

const shiftSources = [];
const sourceObserver = new PerformanceObserver(list => shiftSources.push(...list.getEntries().map(entry => entry.sources)));
sourceObserver.observe({ type: 'layout-shift' });

/** How far the shifts since the page began to load have moved the elements. Null if unknown. */
api.distanceShifted = elements => {
  shiftSources.push(...sourceObserver.takeRecords().map(entry => entry.sources));
  const holders = new Set(elements.flatMap(element => [...lineage(element)]));
  const distances = shiftSources
    .flat()
    .filter(({ node }) => holders.has(node))
    .map(({ previousRect: from, currentRect: to }) => Math.max(1, Math.abs(to.x - from.x), Math.abs(to.y - from.y)));
  const isComplete = shiftSources.every(sources => sources.length < MOST_SHIFT_SOURCES);
  return { distance: distances.length || isComplete ? Math.max(0, ...distances) : null };
};
