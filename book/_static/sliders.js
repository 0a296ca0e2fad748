// Draw each figure that speechacts.sliders.slider left on the page.
for (const element of document.querySelectorAll(".slider")) {
  // Vega measures on the window's resize event, before the theme's sidebars have settled.
  const spec = { ...JSON.parse(element.dataset.spec), width: element.clientWidth };
  spec.autosize = { type: "fit-x", contains: "padding" };
  vegaEmbed(element, spec, { actions: false, renderer: "svg" }).then(({ view }) =>
    new ResizeObserver(() => view.width(element.clientWidth).runAsync()).observe(element),
  );
}
