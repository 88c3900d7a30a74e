document.querySelector("#finish").submit();
