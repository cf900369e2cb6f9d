// A photo as people turned it, with the region that a question asks about.

/** Load a picture again if the connection dropped under it, and lay its regions over it. */
export function tend(picture) {
  const image = picture.querySelector("img");
  if (image.complete && !image.naturalWidth) image.src = image.src;
  image.onload = () => fitRegions(picture);
  fitRegions(picture);
}

export function turn(picture, quarterTurns) {
  picture.dataset.turn = quarterTurns % 4;
  fitRegions(picture);
}

function fitRegions(picture) {
  const { naturalWidth: width, naturalHeight: height } = picture.querySelector("img");
  const box = picture.dataset.turn % 2 ? `0 0 ${height} ${width}` : `0 0 ${width} ${height}`;
  picture.classList.toggle("loaded", width > 0);
  for (const region of picture.querySelectorAll(".region")) region.setAttribute("viewBox", box);
}
