// Made-up posters, drawn from a region's seed so that every visit looks the same.

export async function loadPosters(region) {
  const response = await fetch(`regions/${region}.json`);
  const { seed, count, colours, words } = await response.json();
  let state = seed;
  const below = (limit) => (state = (state * 16807) % 2147483647) % limit;
  return Array.from({ length: count }, () => {
    const first = below(colours.length);
    const [sky, sun, far, near] = [0, 1, 3, 4].map((n) => colours[(first + n) % colours.length]);
    const ridge = (top) =>
      `M0 300${[0, 40, 80, 120, 160, 200].map((x) => `L${x} ${top + below(55)}`).join("")}V300z`;
    return `<div class="poster"><svg viewBox="0 0 200 300">
      <rect width="200" height="300" fill="${sky}"/>
      <circle cx="${45 + below(110)}" cy="${50 + below(60)}" r="${20 + below(26)}" fill="${sun}"/>
      <path d="${ridge(105)}" fill="${far}"/><path d="${ridge(170)}" fill="${near}"/>
      <rect y="244" width="200" height="56" fill="#000" opacity=".6"/>
      <text x="14" y="281" font-family="Georgia, serif" font-size="24" fill="#fff">
        ${words[below(words.length)]} ’${50 + below(49)}</text>
    </svg></div>`;
  }).join("");
}
