// For `Page.at_news`, which sets `seconds`.
let seen;
seedui.whileShown(element, seconds, async () => {
  // The header tells of a server that is lost.
  const { stamp } = await seedui.api("news").catch(() => ({ stamp: seen }));
  if (stamp !== seen) trigger("change");
  seen = stamp;
});
