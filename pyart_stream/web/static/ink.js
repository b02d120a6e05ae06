// Strokes as paths.

export function pathOf(ink) {
  const between = ([x, y], [nextX, nextY] = [x, y]) => `${(x + nextX) / 2} ${(y + nextY) / 2}`;
  const curves = (stroke) => stroke.map((point, i) => `Q${point} ${between(point, stroke[i + 1])}`);
  return ink.map((stroke) => `M${stroke[0]}${curves(stroke).join("")}h0.001`).join("");
}

// Each picture is strokes as JSON text.
export function showPictures(svg, pictures) {
  const paths = pictures.map((picture) => {
    const path = document.createElementNS(svg.namespaceURI, "path");
    path.setAttribute("d", pathOf(JSON.parse(picture)));
    return path;
  });
  svg.replaceChildren(...paths);
}

// A pad has units of its own, so its ink is scaled to the middle of an area.
export function fitted(ink, width, height) {
  const span = (axis) => {
    const values = ink.flat().map((point) => point[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return { middle: (low + high) / 2, size: high - low || 1e-9 };
  };
  const [across, down] = [span(0), span(1)];
  const scale = Math.min((0.9 * width) / across.size, (0.6 * height) / down.size);
  const place = ([x, y]) => [
    width / 2 + (x - across.middle) * scale,
    height / 2 + (y - down.middle) * scale,
  ];
  return ink.map((stroke) => stroke.map(place));
}
