export async function switchRegion(grid, loading, loadPosters) {
  loading.hidden = false;
  const posters = await loadPosters();
  loading.hidden = true;

  // A copy of the old grid stays where the eye left it, and fades over the new one.
  const leaving = grid.cloneNode(true);
  leaving.removeAttribute("id");
  leaving.inert = true;
  leaving.classList.add("leaving");
  leaving.style.top = `${grid.getBoundingClientRect().top}px`;
  grid.after(leaving);

  grid.innerHTML = posters;
  scrollTo(0, 0);
  await leaving.animate({ opacity: [1, 0] }, { duration: 320, easing: "ease-in-out" }).finished;
  leaving.remove();
}
