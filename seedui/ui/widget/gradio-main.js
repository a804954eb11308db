// Starts the modules inside the Gradio app. Its pages' scripts are not modules, and reach these through `window.seedui`.

/** @import { Catalogue } from "./text.js" */
import { AnswerPage } from "./answer-page.js";
import { api, joinAsGuest, request, signIn } from "./client.js";
import { ComparePage } from "./compare-page.js";
import { el, isShown, isTyping, whileShown } from "./dom.js";
import { explain } from "./errors.js";
import { cardForm, mainButton, openDialog } from "./forms.js";
import { hideOthersPages, signGradioCalls } from "./gradio-link.js";
import { identity, storage, tabStorage, takeOwnerToken } from "./identity.js";
import { followDrawnItem } from "./item/drawn-item.js";
import { enableZoom, Zoom } from "./item/zoom.js";
import { startSaving } from "./saving.js";
import { ownLinkField } from "./screens/person.js";
import { useCatalogue } from "./text.js";

/** Whether the address was an owner's link that signed this browser in. */
async function followOwnersLink() {
  const token = takeOwnerToken();
  if (token === null) return false;
  try {
    await signIn(token);
    return true;
  } catch (error) {
    openDialog("This link did not sign you in", el("p", {}, explain(error)));
    return false;
  }
}

/** @param {Catalogue} catalogue */
export async function start(catalogue) {
  useCatalogue(catalogue);
  enableZoom();
  startSaving();
  signGradioCalls();
  hideOthersPages();
  await followOwnersLink();
  // Pasted over the bare address, the link loads no new page.
  addEventListener("hashchange", async () => (await followOwnersLink()) && location.reload());
  // While Gradio loads, so that the first item comes sooner. If this fails, the Answer page asks again and says why.
  if (!identity.token && document.querySelector("meta[name=seedui-guests]")) joinAsGuest().catch(() => {});
  const seedui = {
    AnswerPage, api, cardForm, ComparePage, el, explain, followDrawnItem, identity, isShown, isTyping, storage, mainButton,
    openDialog, ownLinkField, request, signIn, tabStorage, whileShown, Zoom,
  };
  Object.assign(window, { seedui });
}
