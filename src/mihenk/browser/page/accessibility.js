// Running axe-core, which Python loads into each frame when a check needs it.

// axe-core waits on timers, and the page's own stand still.
const atOnce = (callback, delay) => void (delay || Promise.resolve().then(callback));
api.realTimers = () => [runsScripts() ? real.setTimeout : atOnce, real.clearTimeout];

// Each frame is checked as if it stood alone, so what only a whole page needs is left out there.
const PAGE_RULES = ['document-title', 'html-has-lang', 'aria-hidden-body', 'meta-viewport', 'bypass'];

api.violations = async (context, key) => {
  const options = { iframes: false, preload: false, elementRef: true, selectors: false, resultTypes: ['violations'] };
  const { violations } = await api.axe.run(context, options);
  const found = violations.filter(({ id }) => window === window.top || !PAGE_RULES.includes(id)).flatMap(({ id, help, nodes }) =>
    nodes
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .map(({ element, any, all, none }) => ({ rule: id, help, element, detail: [...any, ...all, ...none][0]?.message ?? '' })),
  );
  return found.map(({ element, ...violation }, index) => {
    subjects.set(`${key} ${index}`, { element });
    return { ...violation, key: `${key} ${index}`, element: describe(element) };
  });
};

/** What axe-core wants checked in the frame that this element holds, if that is within `context`. */
api.contextWithin = (frame, context) => {
  const { utils } = api.axe;
  const frames = utils.getFrameContexts(context);
  const found = frames.find(({ frameSelector }) => utils.shadowSelect(frameSelector) === frame);
  return found ? { ...found.frameContext, initiator: true } : null;
};
