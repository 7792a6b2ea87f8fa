// The excerpt under a search result is cut from the page's source, where a formula is still LaTeX
// and folded code is still there. Leave both out.
document.addEventListener("DOMContentLoaded", () => {
  if (typeof Search === "undefined") return;
  const htmlToText = Search.htmlToText;
  Search.htmlToText = (html, anchor) => {
    const page = new DOMParser().parseFromString(html, "text/html");
    for (const hidden of page.querySelectorAll("details, .cell_input, .onlyprint, header")) {
      hidden.remove();
    }
    for (const formula of page.querySelectorAll(".math")) formula.replaceWith("…");
    return htmlToText(page.documentElement.outerHTML, anchor);
  };
});
