// Works the page in Firefox: subscribes, says so, and answers the first document with its headline.

import "./page/main.js";

const $ = (selector) => document.querySelector(selector);

function until(holds) {
  return new Promise((resolve) => {
    const check = () => holds() && resolve();
    new MutationObserver(check).observe(document.body, { subtree: true, childList: true, characterData: true });
    check();
  });
}

function publish(title) {
  const transfer = new DataTransfer();
  transfer.items.add(new File([`<firefox><title>${title}</title></firefox>`], "from-firefox.xml"));
  $("#files").files = transfer.files;
  $("#files").dispatchEvent(new Event("change"));
}

await until(() => $("#status").textContent.includes("other peer"));
$("#xpath").value = "/chromium";
$("#submit").click();
await until(() => $("#subscriptions").textContent.includes("Active"));
publish("Ready");
await until(() => $(".headline")?.textContent.trim());
publish(`Firefox read ${$(".headline").textContent}`);
