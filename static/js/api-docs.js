// Swagger UI, on the schema that the page names.

const domNode = document.getElementById("api-docs");

// By default it would send the schema's address to a validator on the internet.
SwaggerUIBundle({ domNode, url: domNode.dataset.schema, validatorUrl: null, deepLinking: true });
