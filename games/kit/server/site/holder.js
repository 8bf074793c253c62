// Tells other tabs that this one is still open. A worker answers at once, however busy its page is.
const channel = new BroadcastChannel("instep.seats");
onmessage = ({ data: tab }) => {
  channel.onmessage = ({ data }) => data.asks === tab && channel.postMessage({ answers: tab });
  postMessage("ready");
};
