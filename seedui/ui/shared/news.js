// For `Page.at_news`, which sets `seconds` and `longestRest`. A rest is counted in ticks, and doubles while there is no news.
const { api, identity, whileShown } = window.seedui;
let [seen, rest, rested, asking] = [null, 1, 0, false];
whileShown(element, seconds, async () => {
  if (asking) return;
  asking = true;
  // A lost server is news too: the event raises the notice, and draws the page when the server is back.
  const news = JSON.stringify([await api("news").catch(() => null), identity.headers(), identity.token]);
  asking = false;
  rested += 1;
  if (news === seen && !(longestRest && rested >= rest)) return;
  rest = news === seen ? Math.min(2 * rest, longestRest / seconds) : 1;
  [seen, rested] = [news, 0];
  trigger("change");
});
