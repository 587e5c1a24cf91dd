import { loadPosters } from "./posters.js";

const faulty = new URLSearchParams(location.search).has("faulty");
const { switchRegion } = await import(faulty ? "./switch-faulty.js" : "./switch.js");

const grid = document.querySelector("#grid");
const loading = document.querySelector("#loading");
const buttons = document.querySelectorAll("nav button");

for (const button of buttons) {
  button.addEventListener("click", () => {
    for (const other of buttons) other.ariaPressed = other === button;
    switchRegion(grid, loading, () => loadPosters(button.value));
  });
}
grid.innerHTML = await loadPosters("tr");
