// startPlayer replaces the image in host with the player. data is a playerData: see player_data.go.
function startPlayer(host, data) {
  const frameMilliseconds = 150;
  const root = host.shadowRoot ?? host.attachShadow({ mode: "open" });
  root.innerHTML = data.view;
  const find = (selector) => root.querySelector(selector);
  const getColor = (frame) => data.stateColors[data.states[frame] % data.stateColors.length];
  const getItem = (list, frame) => list.items[list.indexes[frame]];
  const formatNumber = (x) => String(Number(x.toPrecision(4)));
  const lastFrame = data.states.length - 1;

  function setAttributes(element, attributes) {
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return element;
  }

  const createShape = (tag, attributes) => setAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);

  function setImage(svg, { url, size: [width, height] }) {
    const pixelsPerPoint = 1.5;
    setAttributes(svg, { viewBox: `0 0 ${width} ${height}`, width: pixelsPerPoint * width });
    setAttributes(svg.querySelector("image"), { href: url });
  }

  // Each create…View function sets up one part of the player, and returns a function that shows a frame in it.

  function createTextView() {
    find("h1").textContent = data.title;
    let total = 0;
    const totals = data.rewards.map((reward, frame) => (total += frame > 0 ? reward : 0));
    return (frame) => {
      find("#step").textContent = data.firstStep + frame;
      find("#label").textContent = getItem(data.labels, frame);
      find("#state").textContent = `u${data.states[frame]}`;
      find("#reward").textContent = `${formatNumber(data.rewards[frame])} (total ${formatNumber(totals[frame])})`;
      find("#action").textContent = data.actionNames[data.actions[frame + 1]] ?? "none";
    };
  }

  function createSceneView(scene) {
    const trailLength = 12;
    if (!scene) {
      find("#scene").remove();
      return () => {};
    }
    const unit = scene.cellSize;
    setImage(find("#scene"), scene.image);
    return (frame) => {
      const [cx, cy] = scene.agent[frame], objects = getItem(scene.objects, frame), color = getColor(frame);
      find("#objects").replaceChildren(...objects.flatMap(({ badge, center: [x, y] }) => [
        createShape("circle", { cx: x, cy: y, r: 0.44 * unit }),
        Object.assign(createShape("text", { x, y, "font-size": (badge.length > 1 ? 0.5 : 0.66) * unit }), { textContent: badge }),
      ]));
      const trail = scene.agent.slice(Math.max(0, frame - trailLength), frame + 1);
      setAttributes(find("polyline"), { points: trail.join(" "), stroke: color, "stroke-width": 0.15 * unit });
      // On an object the agent is a ring, which leaves the badge visible.
      setAttributes(find("#agent"), objects.some(({ center: [x, y] }) => x === cx && y === cy)
        ? { cx, cy, r: 0.54 * unit, fill: "none", stroke: color, "stroke-width": 0.2 * unit }
        : { cx, cy, r: 0.32 * unit, fill: color, stroke: "#fff", "stroke-width": 0.8 });
    };
  }

  function createDiagramView(diagram) {
    setImage(find("#diagram"), diagram.image);
    return (frame) => {
      const name = `u${data.states[frame]}`, circle = diagram.circles[name];
      find("#highlight").style.display = circle ? "" : "none";
      if (!circle) return;
      setAttributes(find("#highlight"), { transform: `translate(${circle.center})` });
      setAttributes(find("#highlight circle"), { r: circle.radius, fill: getColor(frame) });
      find("#highlight text").textContent = name;
    };
  }

  function createValuesView() {
    find("caption").textContent = data.valuesTitle;
    if (!data.values) return () => {};
    // The bars have one scale for the whole episode, which includes 0.
    const [low, high] = data.values.flat().reduce(([low, high], x) => [Math.min(low, x), Math.max(high, x)], [0, 0]);
    const toPercent = (length) => `${100 * length / (high - low || 1)}%`;
    const rows = data.actionNames.map((name) => {
      const row = find("tbody").insertRow();
      row.innerHTML = '<td style="width:22%"></td><td style="width:22%"></td><td><div class="bar"></div></td>';
      row.cells[0].textContent = name;
      return row;
    });
    return (frame) => {
      if (data.policyStates) find("caption").textContent = `${data.valuesTitle}, whose own machine is in u${data.policyStates[frame]}`;
      const values = data.values[frame], greedyAction = values.indexOf(Math.max(...values));
      values.forEach((value, action) => {
        rows[action].className = action === greedyAction ? "greedy" : "";
        rows[action].cells[1].textContent = formatNumber(value);
        Object.assign(rows[action].querySelector(".bar").style, { marginLeft: toPercent(Math.min(value, 0) - low), width: toPercent(Math.abs(value)) });
      });
    };
  }

  const views = [createTextView(), createSceneView(data.scene), createDiagramView(data.diagram), createValuesView()];
  const slider = setAttributes(find("input"), { max: lastFrame });
  let timer = null; // set while the episode is playing

  function showFrame(frame) {
    slider.value = frame; // the slider clamps it
    for (const view of views) view(slider.valueAsNumber);
  }

  function setPlaying(isPlaying) {
    clearInterval(timer);
    timer = isPlaying ? setInterval(advance, frameMilliseconds) : null;
    find("#play").textContent = isPlaying ? "Pause" : "Play";
  }

  function advance() {
    showFrame(slider.valueAsNumber + 1);
    if (slider.valueAsNumber === lastFrame || !host.isConnected) setPlaying(false);
  }

  slider.oninput = () => showFrame(slider.valueAsNumber);
  find("#previous").onclick = () => showFrame(slider.valueAsNumber - 1);
  find("#next").onclick = () => showFrame(slider.valueAsNumber + 1);
  find("#play").onclick = () => {
    if (timer === null && slider.valueAsNumber === lastFrame) showFrame(0);
    setPlaying(timer === null);
  };
  showFrame(0);
}
