// Building pages from data. Text only ever goes in as text.

const TINTS = 6;

/** For searching: without case or accents. */
export const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();

export const byId = (id) => document.getElementById(id);

/** `tag` may carry classes, as in "span.price". A key such as `onclick` is a handler. */
export function make(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element[key] = value;
    else if (value !== false) element.setAttribute(key, value);
  }
  element.append(...children.filter((child) => child !== null && child !== undefined));
  return element;
}

export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Gives `parent` a child for each value. One whose key is unchanged is left alone, so nothing flickers. */
export function fill(parent, values, build, keyOf = (value) => JSON.stringify(value)) {
  const old = new Map([...parent.children].map((child) => [child.key, child]));
  const children = values.map((value) => {
    const key = keyOf(value);
    const child = old.get(key) ?? Object.assign(build(value), { key });
    old.delete(key);
    return child;
  });
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  children.forEach((child, place) => {
    if (parent.children[place] !== child) parent.insertBefore(child, parent.children[place] ?? null);
  });
  return children;
}

export function stepper(count, less, more, change) {
  const button = (label, sign, step) =>
    make("button.quiet", { type: "button", "aria-label": label, onclick: () => change(step) }, sign);
  return make("span.stepper", {}, button(less, "−", -1), make("output", {}, String(count)), button(more, "+", 1));
}

/** Photos need the token, so they are fetched here, once each and only when they come near. */
export class Pictures {
  #link;
  #loaded = new Map();
  #failed = new Set();
  #near = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) if (isIntersecting) this.#load(target);
  }, { rootMargin: "400px" });

  constructor(link) {
    this.#link = link;
  }

  of(item) {
    const tint = [...item.id].reduce((sum, letter) => sum + letter.codePointAt(0), 0) % TINTS;
    const frame = make(`span.picture.tint-${tint}`, { "aria-hidden": true }, [...item.name][0].toUpperCase());
    frame.photo = item.photo;
    const ready = this.#loaded.get(item.photo);
    if (ready) frame.replaceChildren(make("img", { src: ready, alt: "" }));
    else if (item.photo) this.#near.observe(frame);
    return frame;
  }

  /** So that a picture is there from the moment that its dish is. */
  async prepare(items) {
    await Promise.allSettled(items.filter((item) => item?.photo).map((item) => this.#fetch(item.photo)));
  }

  retry() {
    for (const frame of this.#failed) if (frame.isConnected) this.#near.observe(frame);
    this.#failed.clear();
  }

  async #fetch(path) {
    if (!this.#loaded.has(path)) this.#loaded.set(path, await this.#link.picture(path));
    return this.#loaded.get(path);
  }

  async #load(frame) {
    this.#near.unobserve(frame);
    try {
      frame.replaceChildren(make("img", { src: await this.#fetch(frame.photo), alt: "" }));
    } catch {
      this.#failed.add(frame);
    }
  }
}
