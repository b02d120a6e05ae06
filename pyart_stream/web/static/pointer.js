// Tells a stroke from a resting hand, a second finger and an eraser.

const PALM_MILLISECONDS = 5000; // a touch this soon after a pen was seen is a resting hand
const ERASER_BUTTON = 5;

export function followPointer(surface, { begin, extend, finish, cancel, erase }) {
  let writer = null; // the event that began the stroke being written
  let penSeenAt = Number.NEGATIVE_INFINITY;

  const end = (how) => (event) => {
    if (event.pointerId !== writer?.pointerId) return;
    writer = null;
    how(event);
  };

  function notice(event) {
    if (event.pointerType !== "pen") return;
    penSeenAt = event.timeStamp;
    if (writer?.pointerType === "touch") end(cancel)(writer); // the hand landed first
  }

  surface.addEventListener("pointerdown", (event) => {
    notice(event);
    const isPalm = event.pointerType === "touch" && event.timeStamp - penSeenAt < PALM_MILLISECONDS;
    if (event.button === ERASER_BUTTON) erase();
    if (writer || isPalm || event.button !== 0 || !begin(event)) return;
    writer = event;
    surface.setPointerCapture(event.pointerId);
  });
  surface.addEventListener("pointermove", (event) => {
    notice(event);
    if (event.pointerId !== writer?.pointerId) return;
    const moves = event.getCoalescedEvents?.(); // absent over plain HTTP from another machine
    extend(moves?.length ? moves : [event]);
  });
  surface.addEventListener("pointerup", end(finish));
  surface.addEventListener("pointercancel", end(cancel));
  surface.addEventListener("contextmenu", (event) => event.preventDefault());
}
