// Asks before a form's changes are left behind. Safari on a phone has no `beforeunload`, so taps are watched too.

const QUESTION = "Your changes on this page are not saved. Leave them?";

const unsavedForms = () => [...document.querySelectorAll("form[data-unsaved]")];

document.addEventListener("input", ({ target }) => {
  if (target instanceof Element && !target.matches("[data-filter]")) target.closest("form[method=post]")?.setAttribute("data-unsaved", "");
});

document.addEventListener("click", (event) => {
  if (!(event.target instanceof Element)) return;
  const sent = event.target.closest("button:not([type=button])")?.closest("form");
  if (!sent && !event.target.closest("a[href]:not(.skip, [download])")) return;
  const left = unsavedForms().filter((form) => form !== sent);
  if (left.length && !confirm(QUESTION)) return event.preventDefault();
  for (const form of left) form.removeAttribute("data-unsaved");
});

addEventListener("beforeunload", (event) => unsavedForms().length && event.preventDefault());
