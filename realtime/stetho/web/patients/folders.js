// The folders whose examinations are listed.
import { api, dialog, field, fill, h, icon } from "../app/static/kit.js";

export async function showFolders() {
  const listed = h("ul.folders");
  const path = h("input", { name: "folder", required: true, spellcheck: "false", autofocus: true });

  function draw({ own, others }) {
    const forget = async (folder) => (draw(await api("patients/folders/forget", { folder })), path.focus());
    const item = (folder, about, button) => h("li", {}, icon("folder"), h(".grow", {}, h("code", {}, folder), about && h(".quiet", {}, about)), button);
    fill(
      listed,
      item(own, "New examinations are kept here. To back them up, copy this folder."),
      others.map(({ folder, found }) =>
        item(folder, !found && "Not found. Is its drive plugged in?", h("button", { type: "button", "aria-label": `Stop listing ${folder}`, onclick: () => forget(folder) }, "Stop listing")),
      ),
    );
  }

  draw(await api("patients/folders", {}));
  return dialog({
    title: "Folders",
    body: [listed, field("Another folder", path, "Its whole path. The examinations in it are listed where they are; nothing is copied.")],
    confirm: "Add folder",
    cancel: "Close",
    submit: (values) => api("patients/folders/add", values),
  });
}
