apiVersion: v1
kind: Service
metadata:
  name: terrahook
  namespace: terrahook
  labels:
    app.kubernetes.io/name: terrahook
spec:
  selector:
    app.kubernetes.io/name: terrahook
  ports:
    - {name: https, port: 443, targetPort: hooks}
