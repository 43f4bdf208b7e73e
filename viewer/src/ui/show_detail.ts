/** Brings the selected row's panel on screen once it has been drawn, unless its top is there already. */
export function showDetail(): void {
  const [above, below] = [80, 200];
  requestAnimationFrame(() => {
    const detail = document.querySelector(".detail");
    const top = detail?.getBoundingClientRect().top ?? 0;
    if (top < -above || top > innerHeight - below) detail?.scrollIntoView();
  });
}
