// It reads well enough: skeleton cards, a loading state, a friendly note. Watch what it paints.
export async function switchRegion(grid, loading, loadPosters) {
  document.querySelector(".note")?.remove();
  grid.innerHTML = '<div class="skeleton"></div>'.repeat(grid.children.length);
  const posters = await loadPosters();

  loading.hidden = false;
  grid.innerHTML = posters;
  loading.hidden = true;
  scrollTo(0, 0);

  const note = '<p class="note">You are seeing films from another region.</p>';
  setTimeout(() => grid.insertAdjacentHTML("beforebegin", note), 250);
}
