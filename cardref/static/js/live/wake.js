// Nobody touches the screen during a game, so it must be kept from sleeping.

export function keepAwake() {
  // Browsers may refuse, for one when the battery is low, and let go whenever the page is hidden.
  const hold = () => document.hidden || navigator.wakeLock?.request("screen").catch(() => null);
  document.addEventListener("visibilitychange", hold);
  document.addEventListener("click", hold, { once: true });
  hold();
}
