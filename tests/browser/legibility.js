// What is wrong with the text on a board, judged from where the browser has put each line of it.

export function faults(least) {
  const board = document.getElementById("board");
  const walker = document.createTreeWalker(board, NodeFilter.SHOW_TEXT);
  const [found, lines] = [[], []];
  const isInside = (inner, outer) =>
    inner.left >= outer.left - 1 && inner.right <= outer.right + 1 && inner.top >= outer.top - 1 && inner.bottom <= outer.bottom + 1;
  const overlap = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;

  for (let node; (node = walker.nextNode()); ) {
    const [text, parent, range] = [node.data.trim(), node.parentElement, document.createRange()];
    range.selectNodeContents(node);
    const size = parseFloat(getComputedStyle(parent).fontSize);
    // A font's box is taller than its letters, by more in some fonts than in others.
    const boxes = [...range.getClientRects()].map((box) => new DOMRect(box.x, box.y + (box.height - size) / 2, box.width, size));
    if (!text || !boxes.length) continue;
    if (size < (parent.closest(".name, .price, #total") ? least.name : least.any) - 0.01) found.push(`small: ${text}`);
    const frames = [new DOMRect(0, 0, innerWidth, innerHeight)];
    for (let above = parent; above; above = above.parentElement) {
      const clips = getComputedStyle(above).overflow !== "visible" || above.matches(".column, li");
      if (clips) frames.push(above.getBoundingClientRect());
    }
    if (!boxes.every((box) => frames.every((frame) => isInside(box, frame)))) found.push(`cut: ${text}`);
    lines.push(...boxes.map((box) => ({ box, text, node })));
  }
  const pictures = [...board.querySelectorAll(".photo, .logo")].map((node) => ({ box: node.getBoundingClientRect(), text: "a picture", node }));
  const all = [...lines, ...pictures];
  lines.forEach((line, place) => {
    const other = all.find(({ box, node }, at) => at > place && node !== line.node && overlap(line.box, box));
    if (other) found.push(`overlap: ${line.text} and ${other.text}`);
  });
  return found;
}
