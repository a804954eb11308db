import assert from "node:assert/strict";
import { test } from "node:test";

import { t, useCatalogue } from "../../seedui/ui/widget/text.js";

test("the catalogue's language picks the plural form, and `other` stands in for a missing one", () => {
  useCatalogue({ language: "pl", minutes: { one: "{count} minuta", few: "{count} minuty", other: "{count} minut" } });
  assert.deepEqual([1, 22, 5].map((count) => t("minutes", { count })), ["1 minuta", "22 minuty", "5 minut"]);
});

test("a value is never read as a placeholder", () => {
  useCatalogue({ language: "en", leave: "Not {name}?" });
  assert.equal(t("leave", { name: "{name} $&" }), "Not {name} $&?");
});
