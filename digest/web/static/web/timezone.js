// Preselect the browser's time zone. Without this the form still works, and starts at UTC.
const select = document.getElementById("id_timezone");
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
if ([...select.options].some((option) => option.value === zone)) select.value = zone;
