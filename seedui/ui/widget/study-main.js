// Starts the annotator's page, which has no Gradio around it.

/** @import { Catalogue } from "./text.js" */
import { AnswerPage } from "./answer-page.js";
import { takeOwnerToken } from "./identity.js";
import { enableZoom } from "./item/zoom.js";
import { startSaving } from "./saving.js";
import { useCatalogue } from "./text.js";

/** @param {Catalogue} catalogue */
export function start(catalogue) {
  // An annotator's page signs nobody in, and its address gets passed on.
  takeOwnerToken();
  useCatalogue(catalogue);
  enableZoom();
  startSaving();
  new AnswerPage(document);
}
