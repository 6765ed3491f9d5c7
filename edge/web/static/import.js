// A file is sent as soon as it is chosen, or dropped anywhere on the page.

/** @returns {HTMLInputElement | null} */
const chooser = () => document.querySelector(".drop input");

/** @param {boolean} isOver */
const highlight = (isOver) => chooser()?.closest(".drop")?.classList.toggle("over", isOver);

document.addEventListener("change", (event) => {
  const input = chooser();
  if (event.target === input && input?.files?.length) input.form?.requestSubmit();
});

document.addEventListener("dragover", (event) => {
  if (!chooser()) return;
  event.preventDefault();
  highlight(true);
});

document.addEventListener("dragleave", () => highlight(false));

document.addEventListener("drop", (event) => {
  const [input, files] = [chooser(), event.dataTransfer?.files];
  highlight(false);
  if (!input || !files?.length) return;
  event.preventDefault();
  input.files = files;
  input.form?.requestSubmit();
});
