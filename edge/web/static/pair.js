import { byId } from "./dom.js";
import { kept } from "./link.js";

const [form, problem] = [byId("pairing"), byId("problem")];

async function pair() {
  const request = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ code: form.elements.code.value }),
  };
  const response = await fetch("/v1/pair", request);
  const answer = await response.json();
  if (response.status === 422) return "That code is wrong, used or too old. Make a new one under Devices.";
  if (!response.ok) return answer.error.message;
  kept.set(`${new URL(answer.page, location.href).pathname.slice(1)}.token`, answer.token);
  kept.set("page", answer.page);
  location.replace(answer.page);
}

form.onsubmit = async (event) => {
  event.preventDefault();
  const message = await pair().catch(() => "The appliance did not answer. Check the Wi-Fi.");
  problem.textContent = message ?? "";
  problem.hidden = !message;
};

function takeScannedCode() {
  if (!location.hash) return;
  form.elements.code.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  // Not sent yet: a camera app's preview would use the code up, in a browser that is then closed.
  form.querySelector("button").focus();
}

addEventListener("hashchange", takeScannedCode);
takeScannedCode();
