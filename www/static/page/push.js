// Web Push: a keeper tells this browser of what waits for the tab, when that is closed or asleep.

/** @import { Network } from "../pathcast.js" */
import { byId, setText } from "./dom.js";
import { registerWorker } from "./install.js";
import { here } from "./link.js";
import { Note } from "./memory.js";

/** A keeper remembers a tab for 30 days. */
const RENEW_MS = 6 * 3600_000;
const LOOK_AGAIN_MS = 30_000;

const WORDS = {
  off: "With alerts off, a closed tab or a locked phone shows nothing.",
  on: "Alerts reach you also when this page is closed.",
  noKeeper: "No keeper is here that can alert a closed tab or a locked phone.",
  refused: "This browser gives no way to alert a closed tab or a locked phone.",
  elsewhere: "A closed tab is alerted for another network. Turn alerts off and on to change that.",
};

/** A browser has one subscription for a site, and that is bound to one keeper's key. */
const chosen = new Note("push", /** @type {{secret: string, key: string} | null} */ (null));

export class Push {
  #opening;
  #isOn;
  /** When a keeper last took this tab's subscription, and which that was. */
  #enrolled = { at: 0, endpoint: "" };
  /** Each change waits for the last. @type {Promise<unknown>} */
  #turn = Promise.resolve();

  /**
   * @param {Promise<Network>} opening
   * @param {() => boolean} isOn whether the user wants alerts
   */
  constructor(opening, isOn) {
    this.#opening = opening;
    this.#isOn = isOn;
    opening.then(
      (network) => {
        let neighbours = -1;
        const look = () => {
          if (network.status().neighbours !== neighbours) this.#update();
          neighbours = network.status().neighbours;
        };
        network.addEventListener("status", look);
        addEventListener("storage", ({ key }) => /\.(alerts|push)$/.test(key ?? "") && this.#update());
        setInterval(() => this.#update(), LOOK_AGAIN_MS);
        look();
      },
      () => {}, // the page reports it
    );
  }

  /** @returns {Promise<boolean>} whether a keeper pushes */
  async start() {
    if (chosen.get()?.secret !== (await here).secret) chosen.set(null);
    return (await this.#update()) === "on";
  }

  /** The keeper hears of it from the push service. */
  stop() {
    return this.#update();
  }

  #update() {
    const updated = this.#turn.then(() => this.#settle()).catch(() => /** @type {const} */ ("refused"));
    this.#turn = updated.then((state) => setText(byId("reach"), WORDS[state]));
    return updated;
  }

  /** @returns {Promise<keyof typeof WORDS>} */
  async #settle() {
    const [network, { secret }, earlier] = [await this.#opening, await here, chosen.get()];
    if (!this.#isOn() && !earlier) return "off";
    await registerWorker();
    const { pushManager } = await navigator.serviceWorker.ready;
    let subscription = await pushManager.getSubscription();
    if (!this.#isOn()) {
      await subscription?.unsubscribe();
      chosen.set(null);
      return "off";
    }
    if (earlier && earlier.secret !== secret) return "elsewhere";
    const isEnrolled = subscription?.endpoint === this.#enrolled.endpoint;
    if (isEnrolled && Date.now() - this.#enrolled.at < RENEW_MS) return "on";

    const keys = await network.pushKeys().catch(() => []); // offline, which has a notice of its own
    if (keys.length === 0) return isEnrolled ? "on" : "noKeeper";
    const key = keys.find((each) => each === earlier?.key) ?? keys[0];
    if (subscription && key !== earlier?.key) await subscription.unsubscribe();
    subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: key });
    chosen.set({ secret, key });
    try {
      await network.pushTo(key, subscription);
    } catch {
      return "noKeeper"; // it has just left
    }
    this.#enrolled = { at: Date.now(), endpoint: subscription.endpoint };
    return "on";
  }
}
