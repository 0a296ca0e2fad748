// Draw each figure that speechacts.sliders.slider left on the page.
for (const element of document.querySelectorAll(".slider")) {
  vegaEmbed(element, JSON.parse(element.dataset.spec), { actions: false, renderer: "svg" });
}
