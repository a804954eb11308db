// Starts the annotator's page, which has no Gradio around it.

/** @import { Catalogue } from "./text.js" */
import { AnswerPage } from "./answer-page.js";
import { takeOwnerToken } from "./identity.js";
import { enableZoom } from "./item/zoom.js";
import { startSaving } from "./saving.js";
import { useCatalogue } from "./text.js";

/** @param {Catalogue} catalogue */
export function start(catalogue) {
  // The owner's link from before the study was launched.
  const token = takeOwnerToken();
  if (token !== null) return location.replace(`?owner#${new URLSearchParams({ owner: token })}`);
  useCatalogue(catalogue);
  enableZoom();
  startSaving();
  new AnswerPage(document);
}
