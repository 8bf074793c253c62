// A worker's timer keeps its pace in a hidden tab, where the page's own fall to about one a second.
setInterval(() => postMessage(0), 16);
