// The player is created on a click, so that nothing is asked of YouTube's player before then.
document.querySelector("a.play")?.addEventListener("click", (event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const link = event.currentTarget;
  const player = document.createElement("iframe");
  player.title = link.getAttribute("aria-label");
  player.allow = "autoplay; encrypted-media; fullscreen; picture-in-picture";
  // YouTube refuses to play without a Referer.
  player.referrerPolicy = "strict-origin-when-cross-origin";
  player.src = `https://www.youtube-nocookie.com/embed/${link.dataset.video}?autoplay=1&playsinline=1`;
  link.parentElement.replaceChildren(player);
  player.focus();
});

// A thumbnail that fails leaves its coloured ground, without the browser's broken-image mark.
const hide = (image) => image.matches(".picture img") && image.remove();
document.addEventListener("error", (event) => hide(event.target), true);
for (const image of [...document.images]) {
  if (image.complete && !image.naturalWidth) hide(image);
}
