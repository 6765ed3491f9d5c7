// Lets the screens load with no connection. Browsers run this only over HTTPS, or on localhost.
const CACHE = {{ static|tojson }};
const SCREENS = ["/tablet", "/board", "/till"];
const FILES = {{ static_files|tojson }};
const WAIT_MS = 3000;

self.addEventListener("install", (event) => {
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll([...SCREENS, ...FILES])));
  self.skipWaiting();
});

self.addEventListener("activate", (event) => event.waitUntil(takeOver()));

self.addEventListener("fetch", (event) => {
  const { pathname } = new URL(event.request.url);
  if (SCREENS.includes(pathname)) event.respondWith(freshOrKept(event.request, pathname));
  if (FILES.includes(pathname)) {
    event.respondWith(caches.match(pathname).then((kept) => kept ?? fetch(event.request)));
  }
});

async function takeOver() {
  for (const name of await caches.keys()) if (name !== CACHE) await caches.delete(name);
  await self.clients.claim();
}

async function freshOrKept(request, pathname) {
  const late = new Promise((resolve) => setTimeout(resolve, WAIT_MS));
  const fresh = await Promise.race([fetch(request).catch(() => null), late]);
  if (fresh && fresh.status < 500) return fresh;
  return (await caches.match(pathname)) ?? Response.error();
}
